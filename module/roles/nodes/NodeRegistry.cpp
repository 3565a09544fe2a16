#include "module/roles/nodes/NodeRegistry.h"

#include "LuaScripts.h"

namespace easy {
namespace {

// Old servers copy an IP into this many bytes, with its NUL, and do not check.
constexpr size_t kOldIpBytes = 20;

bool IsEasyDarwin(const Easy_MediaNode_Params& node) {
  return node.kind.size == 0 || View(node.kind) == "easydarwin";
}

class Retraction final : public Call {
 public:
  Retraction(Ledger& ledger, std::string ip, StatusCallback done)
      : fLedger(ledger), fIp(std::move(ip)), fDone(std::move(done)) {}

 private:
  void Run() override {
    fLedger.End(*this, "", fIp, [this](const Result<bool>& removed) {
      if (fDone) fDone(removed.GetStatus());
      End(removed.GetStatus());
    });
  }

  Ledger& fLedger;
  const std::string fIp;
  const StatusCallback fDone;
};

}  // namespace

NodeRegistry::NodeRegistry(Services& services)
    : fServices(services),
      fOwn(services, {"IP", Args::Of("Host", "Port", "TokenKey", "Load"), services.settings.nodeTtl}),
      fMedia(services, {"IP", Args::Of("HTTP", "RTSP", "Weight", "Capacity", "Kind", "Load"),
                        services.settings.nodeTtl}),
      fDirectory(services.router, {lua::clock, lua::announce_nodes}, [&services](Batcher::Input& input) {
        input.keys.Add(services.keys.NodeDirectory());
        input.args.Add(services.settings.nodeTtl.count());
      }) {}

std::string NodeRegistry::OwnKey(const Services& services) {
  return services.keys.Of(Keys::kEasyCms, services.identity.node);
}

std::string NodeRegistry::KeyOf(const Services& services, const Easy_MediaNode_Params& node) {
  return services.keys.Of(IsEasyDarwin(node) ? Keys::kEasyDarwin : Keys::kMediaNode, View(node.node));
}

void NodeRegistry::KeepAlive(const Call& call, int64_t load, StatusCallback done) {
  const Identity& self = fServices.identity;
  const bool fits = self.ip.size() < kOldIpBytes;
  Write(fOwn, call,
        {.holder = fits ? self.ip : "",
         .values = Args::Of(fits ? "" : self.ip, self.port, self.keyPrint),
         .last = std::to_string(load)},
        std::move(done));
}

void NodeRegistry::Report(const Call& call, const Easy_MediaNode_Params& node, StatusCallback done) {
  if (!Endpoint::Parse(Endpoint{std::string(View(node.ip))}.ToString()).Ok()) {
    return done({Status::kInvalid, "ip must be an address or a host name"});
  }
  if (IsEasyDarwin(node) && node.ip.size >= kOldIpBytes) {
    return done({Status::kInvalid,
                 "ip is longer than the 19 bytes that old servers can take for an easydarwin node; give a "
                 "shorter address, or another kind"});
  }
  Args values = Args::Of(node.http_port, node.rtsp_port, node.weight, node.capacity,
                         IsEasyDarwin(node) ? "easydarwin" : View(node.kind));
  Write(fMedia, call,
        {.holder = View(node.ip), .values = std::move(values), .last = std::to_string(node.load)},
        std::move(done));
}

void NodeRegistry::Retract(std::string key, std::string ip, StatusCallback done) {
  fServices.dispatcher.Start(std::make_unique<Retraction>(fMedia, std::move(ip), std::move(done)),
                             std::move(key));
}

void NodeRegistry::Write(Ledger& ledger, const Call& call, const Record& record, StatusCallback done) {
  const Gather parts(2, std::move(done));
  fDirectory
      .Join(fServices.keys.NodeDirectory(), call.Deadline(),
            [parts](const Result<Reply>& listed) { parts.Arrive(listed.GetStatus()); })
      .args.Add(call.Key());
  ledger.Put(call, record, [this, &ledger, parts](const Result<Ledger::Written>& written) {
    // This node's key is the witness to a loss that nothing announces: SWAPDB, or a sweep by nodes that
    // took this one for dead.
    if (written.Ok() && &ledger == &fOwn && std::exchange(fHasHadKey, true) && written->wasAbsent)
      fServices.router.ReportLoss();
    parts.Arrive(written.GetStatus());
  });
}

}  // namespace easy
