#include "module/roles/nodes/NodeTable.h"

#include <algorithm>

#include "module/roles/records/Claim.h"

namespace easy {
namespace {

constexpr std::array kFamilies = {Keys::kEasyDarwin, Keys::kMediaNode, Keys::kEasyCms};
enum Field { kIp, kHost, kPort, kHttp, kRtsp, kLoad, kWeight, kCapacity, kKind, kOwner, kTokenKey };

// Callers wait this long for the scan after a reconnect, and then make do with our own directory.
constexpr Milliseconds kLongestSearch{200};

bool IsPort(int64_t port) { return port >= 1 && port <= UINT16_MAX; }
int64_t Count(Reply field, int64_t least) { return std::clamp<int64_t>(field.Integer(), least, INT32_MAX); }

}  // namespace

NodeTable::NodeTable(Services& services)
    : fServices(services),
      fDrains(services),
      fReader(services.router, Args::Of("IP", "Host", "Port", "HTTP", "RTSP", "Load", "Weight", "Capacity",
                                        "Kind", "Owner", "TokenKey")),
      fScanner(
          services, [this](std::string_view key) { OnKeyChanged(key); }, [this] { fRefresher.Wake(); }),
      fRefresher(services.thread, *this) {
  services.router.Observe(*this);
  OnForgotten();
}

void NodeTable::DoubtMediaNode(std::string_view name) {
  DoubtKey(fServices.keys.Of(Keys::kEasyDarwin, name));
  DoubtKey(fServices.keys.Of(Keys::kMediaNode, name));
}

void NodeTable::DoubtKey(std::string key) {
  fDoubted.insert(std::move(key));
  fRefresher.Wake();
}

void NodeTable::DoubtControlNodes() {
  fDoubtsControl = true;
  fRefresher.Wake();
}

void NodeTable::DoubtAll() {
  fDoubtsAll = true;
  fRefresher.Wake();
}

// A node that changed its kind has two keys for a while. The newer lives longer.
const Node* NodeTable::FindMediaNode(std::string_view name) const {
  const Node* first = FindIn(kEasyDarwin, name);
  const Node* second = FindIn(kOtherMedia, name);
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  return first->address->aliveUntil.load() < second->address->aliveUntil.load() ? second : first;
}

std::vector<const Node*> NodeTable::MediaNodes() const {
  std::vector<const Node*> nodes;
  for (const Family family : {kEasyDarwin, kOtherMedia}) {
    for (const auto& [name, node] : fNodes[family]) {
      if (FindMediaNode(name) == &node) nodes.push_back(&node);
    }
  }
  std::ranges::sort(nodes, {}, [](const Node* node) -> const std::string& { return node->address->name; });
  return nodes;
}

std::vector<const Node*> NodeTable::ControlNodes() const {
  std::vector<const Node*> nodes;
  for (const auto& [id, node] : fNodes[kControl]) {
    if (node.address->IsAlive(Now())) nodes.push_back(&node);
  }
  return nodes;
}

bool NodeTable::HasOldControlNode() const {
  const TimePoint until = fOldControlNodeUntil.load(std::memory_order_relaxed);
  return until != TimePoint() && Now() < until;
}

void NodeTable::OnKeyChanged(std::string_view key) {
  const Keys& keys = fServices.keys;
  if (std::ranges::any_of(kFamilies,
                          [&](std::string_view family) { return !keys.NameIn(key, family).empty(); })) {
    DoubtKey(std::string(key));
  } else if (key.ends_with("Drains") && key == keys.Drains()) {
    fDoubtsDrains = true;
    fRefresher.Wake();
  }
}

void NodeTable::OnForgotten() {
  fSearchEnd = Now() + std::min(kLongestSearch, fServices.settings.redis.timeout / 4);
  fScanner.Restart();
  DoubtAll();
}

void NodeTable::Read(StatusCallback done) {
  const TimePoint deadline = fServices.Deadline();
  const bool readsAll = std::exchange(fDoubtsAll, false) || !fServices.router.IsTracking();
  const bool readsDrains = std::exchange(fDoubtsDrains, false) || readsAll;
  const Gather round(readsDrains ? 2 : 1, [this, done = std::move(done)](const Status& status) {
    fDoubtsAll = fDoubtsAll || !status.Ok();
    NoteOldServers();
    done(status);
  });
  const StatusCallback arrive = [round](const Status& status) { round.Arrive(status); };
  if (readsDrains) fDrains.Merge(deadline, arrive);
  if (std::exchange(fDoubtsControl, false) || readsAll) {
    const std::string key = fServices.keys.NodeDirectory();
    fServices.router.Send(key, Args::Of("ZRANGE", key, 0, -1), deadline,
                          [=, this](const Result<Reply>& listed) {
                            if (!listed.Ok()) return arrive(listed.GetStatus());
                            DoubtFamilies(readsAll ? kEasyDarwin : kControl, *listed);
                            ReadDoubted(deadline, arrive);
                          });
  } else {
    ReadDoubted(deadline, arrive);
  }
}

void NodeTable::DoubtFamilies(size_t first, Reply directory) {
  for (size_t family = first; family < kFamilyCount; ++family) {
    for (size_t index = 0; index < directory.Size(); ++index) {
      const std::string_view key = directory[index].Text();
      if (!fServices.keys.NameIn(key, kFamilies[family]).empty()) fDoubted.emplace(key);
    }
    for (const auto& [name, node] : fNodes[family])
      fDoubted.insert(fServices.keys.Of(kFamilies[family], name));
  }
}

void NodeTable::ReadDoubted(TimePoint deadline, const StatusCallback& done) {
  const std::set<std::string> keys = std::exchange(fDoubted, {});
  const Gather reads(keys.size(), done);
  for (const std::string& key : keys) {
    fReader.Read(key, deadline, [this, key, reads, askedAt = Now()](const Result<Reply>& record) {
      if (record.Ok()) {
        Update(key, *record, askedAt);
      } else {
        fDoubted.insert(key);
      }
      reads.Arrive(record.GetStatus());
    });
  }
}

// A record without a usable address is no node. Any other damaged number counts as 0, as old servers read it.
void NodeTable::Update(std::string_view key, Reply record, TimePoint askedAt) {
  for (size_t family = 0; family < kFamilyCount; ++family) {
    const std::string name(fServices.keys.NameIn(key, kFamilies[family]));
    if (name.empty()) continue;
    const std::string_view ip = record[record[kHost].Text().empty() ? kIp : kHost].Text();
    const int64_t httpPort = record[family == kControl ? kPort : kHttp].Integer();
    const int64_t rtspPort = record[kRtsp].Integer();
    const bool isUsable = !ip.empty() && IsUtf8(ip) && IsUtf8(name) &&
                          (family == kControl ? ParseInteger(record[kPort].Text()).has_value()
                                              : IsPort(httpPort) && IsPort(rtspPort));

    Node& node = fNodes[family][name];
    const NodeAddress* old = node.address.get();
    if (!isUsable || old == nullptr || old->ip != ip || old->httpPort != httpPort ||
        old->rtspPort != rtspPort) {
      if (old != nullptr) node.address->aliveUntil = TimePoint();
      node.address = std::make_shared<NodeAddress>(name, std::string(ip), httpPort, rtspPort);
    }
    if (!isUsable) return static_cast<void>(fNodes[family].erase(name));
    node.address->aliveUntil = RecordReader::ExpiryOf(record, askedAt);
    node.kind = family == kEasyDarwin ? "easydarwin" : ToUtf8(record[kKind].Text());
    node.writer = Claim::WriterOf(record[kOwner].Text());
    node.keyPrint = record[kTokenKey].Text();
    node.load = Count(record[kLoad], 0);
    node.weight = Count(record[kWeight], 1);
    node.capacity = Count(record[kCapacity], 0);
  }
}

void NodeTable::NoteOldServers() {
  const auto lastExpiry = [this](Family family) {
    TimePoint last;
    for (const auto& [name, node] : fNodes[family]) {
      if (node.writer.empty()) last = std::max(last, node.address->aliveUntil.load());
    }
    return last;
  };
  fOldMediaNodeUntil = lastExpiry(kEasyDarwin);
  fOldControlNodeUntil = lastExpiry(kControl);
}

const Node* NodeTable::FindIn(Family family, std::string_view name) const {
  const auto found = fNodes[family].find(name);
  return found != fNodes[family].end() && found->second.address->IsAlive(Now()) ? &found->second : nullptr;
}

}  // namespace easy
