#include <fmt/core.h>

#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr int64_t kDefaultLimit = 100;
constexpr int64_t kEntriesAtOnce = 32;
constexpr std::string_view kNow = "now";
// Of a log that has no events yet.
constexpr std::string_view kStart = "start";

// An entry's id, and how many of its events have been given: "1767225600000-0.3".
struct Cursor {
  static std::optional<Cursor> Parse(std::string_view text) {
    if (text.empty() || text == kStart) return Cursor();
    const int64_t time = ParseInteger(TakeUntil(text, '-')).value_or(-1);
    const int64_t sequence = ParseInteger(TakeUntil(text, '.')).value_or(-1);
    const int64_t given = ParseInteger(text).value_or(-1);
    if (std::min({time, sequence, given}) < 0) return std::nullopt;
    return Cursor{fmt::format("{}-{}", time, sequence), static_cast<size_t>(given)};
  }

  std::string Format() const {
    return entry.empty() ? std::string(kStart) : fmt::format("{}.{}", entry, given);
  }

  std::string entry;
  size_t given = 0;
};

constexpr Easy_Field kEventFields[] = {
    EASY_FIELD(Easy_Event, type,
               "device_online, device_moved, device_offline, stream_up, stream_down, node_up, node_down, "
               "alert_raised, alert_cleared or events_lost"),
    EASY_FIELD(Easy_Event, at_ms, "When a node told of it, since 1970"),
    EASY_FIELD(Easy_Event, serial, "The device's").Occasional(),
    EASY_FIELD(Easy_Event, channel, "Of a stream or an alert; otherwise 0"),
    EASY_FIELD(Easy_Event, node, "A device's control node, a stream's media node, or the node itself")
        .Occasional(),
    EASY_FIELD(Easy_Event, former_node, "Where the device or stream was before").Occasional(),
    EASY_FIELD(Easy_Event, site, "An alert's").Occasional(),
    EASY_FIELD(Easy_Event, kind, "An alert's; or a node's, control or media").Occasional()};
constexpr Easy_Shape kEventShape = ShapeOf<Easy_Event>(kEventFields);

// Reading begins at the cursor's own entry: if that is gone, others after it may be too.
class ListEvents final : public RoleCall<Easy_ListEvents_Params> {
 public:
  using RoleCall::RoleCall;
  using Page = Easy_ListEvents_Result;
  static constexpr bool kIsCounted = false;  // waiting is not slowness
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, cursor, "The last next_cursor, or \"now\". Without it, from the oldest event")
          .Range(0, 64),
      EASY_FIELD(Params, limit, "The most events to give").Range(1, 1000).Fallback(kDefaultLimit),
      EASY_FIELD(Params, wait_ms, "How long to wait for an event, if there is none yet").Range(0, 30'000)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, events, "Oldest first").Items(kEventShape),
      EASY_FIELD(Page, next_cursor, "Where to go on, through any node. It is never empty"),
      EASY_FIELD(Page, missed, "Events after the cursor may be gone, so list the state afresh")};

  void Run() override {
    fUntil = fFeatures.eventFeed.Allow(Milliseconds(GetParams().wait_ms));
    if (View(GetParams().cursor) == kNow) return GoToEnd();
    const std::optional<Cursor> cursor = Cursor::Parse(View(GetParams().cursor));
    if (!cursor)
      return End({Status::kInvalid, "cursor must be a next_cursor that ListEvents gave, or \"now\""});
    fCursor = *cursor;
    Read();
  }

 private:
  void Ask(Args command, void (ListEvents::*take)(Reply)) {
    fVersion = fFeatures.eventFeed.Version();
    fFeatures.router.Send(fLog, std::move(command), fFeatures.Deadline(),
                          [this, take](const Result<Reply>& entries) {
                            entries.Ok() ? (this->*take)(*entries) : End(entries.GetStatus());
                          });
  }

  void GoToEnd() { Ask(Args::Of("XREVRANGE", fLog, "+", "-", "COUNT", 1), &ListEvents::TakeLast); }
  void TakeLast(Reply entries) {
    fCursor = {std::string(entries[0][0].Text()), EventsOf(entries[0]).size()};
    Answer({});
  }

  void Read() {
    Ask(Args::Of("XRANGE", fLog, fCursor.entry.empty() ? "-" : fCursor.entry, "+", "COUNT", kEntriesAtOnce),
        &ListEvents::TakeNext);
  }
  void TakeNext(Reply entries) {
    fMissed = !fCursor.entry.empty() && entries[0][0].Text() != fCursor.entry;
    if (fMissed && entries.Size() == 0) return GoToEnd();
    const size_t limit = GetParams().limit;
    std::vector<Easy_Event> page;
    for (size_t index = 0; index < entries.Size() && page.size() < limit; ++index) {
      if (entries[index][0].Text() != fCursor.entry) fCursor = {std::string(entries[index][0].Text())};
      const std::vector<Easy_Event> events = EventsOf(entries[index]);
      while (fCursor.given < events.size() && page.size() < limit) page.push_back(events[fCursor.given++]);
    }
    Answer(page);
  }

  void Answer(const std::vector<Easy_Event>& page) {
    if (page.empty() && !fMissed && fFeatures.eventFeed.Await(fVersion, fUntil, [this] { Read(); })) return;
    const std::string next = fCursor.Format();
    Finish(Page{.events = List(page), .next_cursor = Text(next), .missed = fMissed});
  }

  static std::vector<Easy_Event> EventsOf(Reply entry) {
    std::vector<Easy_Event> events;
    if (const std::string_view packed = entry[1].Field("v1").Text(); IsUtf8(packed))
      EventPacker::Unpack(packed, events);
    return events;
  }

  const std::string fLog = fFeatures.keys.Events();
  Cursor fCursor;
  TimePoint fUntil;
  int64_t fVersion = 0;
  bool fMissed = false;
};

}  // namespace

constinit const Role kListEventsRole = MakeRole<ListEvents>(
    {.code = Easy_ListEvents_Role,
     .name = "ListEvents",
     .help = "Follows what happens to devices, streams, nodes and alerts, from a cursor.",
     .read_only = true,
     .params = ShapeOf<Easy_ListEvents_Params>(ListEvents::kParams),
     .result = ShapeOf<Easy_ListEvents_Result>(ListEvents::kResult)});

}  // namespace easy
