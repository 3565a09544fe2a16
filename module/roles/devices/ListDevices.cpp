#include <algorithm>
#include <set>

#include "module/roles/Features.h"
#include "module/roles/NameRange.h"
#include "module/roles/devices/DeviceFields.h"

namespace easy {
namespace {

constexpr int64_t kDefaultLimit = 100;
constexpr size_t kFirstReads = 8;
constexpr size_t kMostReads = 64;
// A page ends early past this many bytes of records, as its host turns it to JSON on the module's thread.
constexpr size_t kPageBytes = size_t{512} * 1024;
// A search by content takes this many names from the indexes at a time, and ends its page past that many.
constexpr size_t kSearchedAtOnce = 512;
constexpr size_t kMostSearched = 2048;

// Merges the indexes of the nodes that are alive, and checks each name against its record. It looks
// one device beyond the page, so that the last page is known to be the last.
class ListDevices final : public RoleCall<Easy_ListDevices_Params> {
 public:
  using RoleCall::RoleCall;
  using Page = Easy_ListDevices_Result;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, cursor, "The next_cursor of the page before").Range(0, 128),
      EASY_FIELD(Params, limit, "The most devices to give").Range(1, 1000).Fallback(kDefaultLimit),
      EASY_FIELD(Params, prefix, "Only those whose serial begins so").Range(0, 128),
      EASY_FIELD(Params, contains, "Only those with this in their serial, name or tag. A page may be empty")
          .Range(0, 128)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, devices, "In the byte order of their serials").Items(kDeviceShape),
      EASY_FIELD(Page, next_cursor, "Empty at the end. A short page is not the end")};

  void Run() override {
    fLimit = GetParams().limit;
    fBatch = IsSearch() ? kSearchedAtOnce : fLimit;
    fExamined = View(GetParams().cursor);
    fEnough = Deadline() - fFeatures.settings.redis.timeout / 2;
    fFeatures.nodes.DoubtControlNodes();
    fFeatures.nodes.WhenFresh(Deadline(),
                              [this](const Status& status) { status.Ok() ? ReadIndexes() : End(status); });
  }

 private:
  bool IsSearch() const { return GetParams().contains.size > 0; }

  bool IsWanted(const DeviceRecord& record) const {
    if (!IsSearch()) return true;
    std::vector<Easy_Channel> channels;
    const Easy_Device device = record.Describe(channels);
    const auto has = [this](Easy_Text text) {
      return ContainsIgnoringCase(View(text), View(GetParams().contains));
    };
    return has(device.serial) || has(device.name) || has(device.tag);
  }

  void ReadIndexes() {
    std::set<std::string> writers{fFeatures.identity.writer};
    for (const Node* node : fFeatures.nodes.ControlNodes()) {
      if (!node->writer.empty()) writers.insert(node->writer);
    }
    const Gather indexes(writers.size(), [this](const Status& status) {
      if (!status.Ok()) return End(status);
      // Only so far is the merge sure to have missed nothing.
      fIsExhausted = fSerials.size() <= fBatch;
      while (fSerials.size() > fBatch + 1) fSerials.erase(std::prev(fSerials.end()));
      Continue();
    });
    for (const std::string& writer : writers) {
      const std::string key = fFeatures.keys.DeviceIndex(writer);
      Args range = Args::Of("ZRANGE", key, NameRange(View(GetParams().prefix), fExamined), "BYLEX", "LIMIT",
                            0, static_cast<int64_t>(fBatch + 1));
      fFeatures.router.Send(key, std::move(range), Deadline(), [this, indexes](const Result<Reply>& serials) {
        for (size_t index = 0; serials.Ok() && index < serials->Size(); ++index)
          fSerials.emplace((*serials)[index].Text());
        indexes.Arrive(serials.GetStatus());
      });
    }
  }

  void Continue() {
    size_t kept = 0;
    for (size_t bytes = 0; kept < std::min(fLimit, fDevices.size()) && bytes < kPageBytes; ++kept) {
      bytes += fDevices[kept].Bytes();
    }
    if (kept < fDevices.size()) {
      fDevices.erase(fDevices.begin() + static_cast<ptrdiff_t>(kept), fDevices.end());
      return Answer(fDevices.back().Serial());
    }
    if (fSerials.empty() && fIsExhausted) return Answer("");
    const bool isSpent = fBytes >= kPageBytes || fOnline >= kMostSearched || Now() >= fEnough;
    if (isSpent && fExamined != View(GetParams().cursor)) return Answer(fExamined);
    fSerials.empty() ? ReadIndexes() : ReadRecords();
  }

  void ReadRecords() {
    // As many as would fill the page, going by those so far.
    const size_t room = fOnline == 0 ? kFirstReads : 1 + kPageBytes * fOnline / (fBytes + 1);
    const size_t count = std::min({room, kMostReads, fSerials.size()});
    const Gather reads(count, [this](const Status& status) {
      std::ranges::sort(fDevices, {}, &DeviceRecord::Serial);
      status.Ok() ? Continue() : End(status);
    });
    for (size_t index = 0; index < count; ++index) {
      fExamined = std::move(fSerials.extract(fSerials.begin()).value());
      fFeatures.devices.Read(fExamined, Deadline(), [this, reads](Result<DeviceRecord> record) {
        if (record.Ok() && !record->Writer().empty() && fFeatures.devices.NodeOf(*record)) {
          fBytes += record->Bytes();
          ++fOnline;
          if (IsWanted(*record)) fDevices.push_back(std::move(*record));
        }
        reads.Arrive(record.GetStatus().GetCode() == Status::kNotFound ? Status() : record.GetStatus());
      });
    }
  }

  void Answer(std::string_view nextCursor) {
    std::vector<std::vector<Easy_Channel>> channels(fDevices.size());
    std::vector<Easy_Device> devices;
    for (const DeviceRecord& record : fDevices) devices.push_back(record.Describe(channels[devices.size()]));
    Finish(Page{.devices = List(devices), .next_cursor = Text(nextCursor)});
  }

  size_t fLimit = 0;
  size_t fBatch = 0;  // of names from the indexes
  TimePoint fEnough;  // a page that is not full by now goes out short
  std::string fExamined;
  std::set<std::string> fSerials;  // to examine next
  bool fIsExhausted = false;       // the indexes have none beyond those
  std::vector<DeviceRecord> fDevices;
  size_t fOnline = 0;  // of those examined, wanted or not
  size_t fBytes = 0;   // of their records
};

}  // namespace

constinit const Role kListDevicesRole =
    MakeRole<ListDevices>({.code = Easy_RedisListDevices_Role,
                           .name = "ListDevices",
                           .help = "Lists the devices that are online at all our nodes, a page at a time.",
                           .read_only = true,
                           .params = ShapeOf<Easy_ListDevices_Params>(ListDevices::kParams),
                           .result = ShapeOf<Easy_ListDevices_Result>(ListDevices::kResult)});

}  // namespace easy
