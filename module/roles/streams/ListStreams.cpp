#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr int64_t kDefaultLimit = 100;
constexpr int64_t kMaxNameBytes = 160;

constexpr Easy_Field kStreamFields[] = {
    kSerialField<Easy_Stream>, kChannelField<Easy_Stream>, kMediaNodeField<Easy_Stream>,
    EASY_FIELD(Easy_Stream, bitrate, "In bits a second, as last reported"),
    EASY_FIELD(Easy_Stream, viewers, "As last reported")};
constexpr Easy_Shape kStreamShape = ShapeOf<Easy_Stream>(kStreamFields);

// Takes a page of names from the index, and what it tells of each from the stream's record.
class ListStreams final : public RoleCall<Easy_ListStreams_Params> {
 public:
  using RoleCall::RoleCall;
  using Page = Easy_ListStreams_Result;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, cursor, "The next_cursor of the page before").Range(0, kMaxNameBytes),
      EASY_FIELD(Params, limit, "The most streams to give").Range(1, 1000).Fallback(kDefaultLimit),
      EASY_FIELD(Params, prefix, "Only those whose serial/channel begins so").Range(0, kMaxNameBytes)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, streams, "In the byte order of serial/channel").Items(kStreamShape),
      EASY_FIELD(Page, next_cursor, "Empty at the end. A short page is not the end"),
      EASY_FIELD(Page, total_streams, "In the whole fleet, whatever the prefix"),
      EASY_FIELD(Page, total_viewers, "Of all those streams")};

  void Run() override {
    const int64_t limit = GetParams().limit;
    fFeatures.streams.Index().List(View(GetParams().prefix), View(GetParams().cursor), limit + 1, Deadline(),
                                   [this, limit](const Result<Reply>& index) {
                                     index.Ok() ? ReadRecords(*index, limit) : End(index.GetStatus());
                                   });
  }

 private:
  struct Listed {
    std::string name;
    std::string node;  // empty when the stream is over
    int64_t viewers = 0;
    int64_t bitrate = 0;
  };

  void ReadRecords(Reply index, size_t limit) {
    fPage.total_streams = index[0].Integer();
    fPage.total_viewers = index[1].Integer();
    const Reply names = index[2];
    const size_t count = std::min(names.Size(), limit);
    fListed.resize(count);
    fIsLast = names.Size() == count;
    const Gather reads(count, [this](const Status& status) { status.Ok() ? Answer() : End(status); });
    for (size_t at = 0; at < count; ++at) {
      Listed& listed = fListed[at];
      listed.name = names[at].Text();
      fFeatures.streams.ReadWhole(fFeatures.keys.Of(Keys::kLive, listed.name), Deadline(),
                                  [&listed, reads](const Result<Reply>& record) {
                                    if (record.Ok()) {
                                      listed.node = (*record)[0].Text();
                                      listed.viewers = (*record)[1].Integer();
                                      listed.bitrate = (*record)[2].Integer();
                                    }
                                    reads.Arrive(record.GetStatus());
                                  });
    }
  }

  void Answer() {
    std::vector<Easy_Stream> streams;
    for (const Listed& listed : fListed) {
      if (listed.node.empty()) continue;
      std::string_view name = listed.name;
      streams.push_back({Text(TakeUntil(name, '/')), ParseInteger(name).value_or(0), Text(listed.node),
                         listed.bitrate, listed.viewers});
    }
    fPage.streams = List(streams);
    if (!fIsLast) fPage.next_cursor = Text(fListed.back().name);
    Finish(fPage);
  }

  std::vector<Listed> fListed;
  bool fIsLast = true;
  Page fPage{};
};

}  // namespace

constinit const Role kListStreamsRole = MakeRole<ListStreams>(
    {.code = Easy_ListStreams_Role,
     .name = "ListStreams",
     .help = "Lists the streams that are reported live, a page at a time, and counts them and their viewers.",
     .read_only = true,
     .params = ShapeOf<Easy_ListStreams_Params>(ListStreams::kParams),
     .result = ShapeOf<Easy_ListStreams_Result>(ListStreams::kResult)});

}  // namespace easy
