#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

template <typename Struct>
constexpr Field kViewerField = EASY_FIELD(Struct, viewer, "The account that watches").Printable(128);

class IssueToken final : public RoleCall<Easy_IssueToken_Params> {
 public:
  using RoleCall::RoleCall;
  using Issued = Easy_IssueToken_Result;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>,
                                           kViewerField<Params>.Required(),
                                           EASY_FIELD(Params, ttl_ms, "How long it opens the camera")
                                               .Range(1, Access::kLongestTokenLife.count())
                                               .Fallback(Access::kDefaultTokenLife.count())};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Issued, token, "A JWT"),
      EASY_FIELD(Issued, rtsp_url, "The camera's stable URL, with the token"),
      EASY_FIELD(Issued, hls_url, "The same for HLS"),
      EASY_FIELD(Issued, expires_at_ms, "In milliseconds since 1970").Range(0, INT64_MAX)};

  void Run() override {
    fFeatures.access.WhenReady(Deadline(), [this] { Issue(); });
  }

 private:
  void Issue() {
    const Params& asked = GetParams();
    const Result<Access::Pass> pass = fFeatures.access.Issue(View(asked.viewer), View(asked.serial),
                                                             asked.channel, Milliseconds(asked.ttl_ms));
    if (!pass.Ok()) return End(pass.GetStatus());
    Finish(Issued{0, Text(pass->token), Text(pass->rtspUrl), Text(pass->hlsUrl), pass->expiresAtMs});
  }
};

class CheckToken final : public RoleCall<Easy_CheckToken_Params> {
 public:
  using RoleCall::RoleCall;
  using Checked = Easy_CheckToken_Result;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, token, "As the viewer gave it").Range(0, 8192),
      kSerialField<Params>,
      kChannelField<Params>,
      EASY_FIELD(Params, view, "Names one playback, to count until EndView or 15 s after its last check")
          .Printable(128),
      EASY_FIELD(Params, playing, "The playback began while the token was good, and may outlast it"),
      EASY_FIELD(Params, address, "The player's, for the record").Printable(64),
      EASY_FIELD(Params, protocol, "For the record").Printable(16),
      EASY_FIELD(Params, node, "The media node, for the record").Printable(128)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Checked, allowed, "Whether the viewer may watch"), kViewerField<Checked>,
      EASY_FIELD(Checked, reason,
                 "Why not: missing, invalid, other_camera, expired, not_yet_valid, lives_too_long, revoked, "
                 "closed or too_many_streams"),
      EASY_FIELD(Checked, streams, "The viewer's playbacks that this node knows of"),
      EASY_FIELD(Checked, full, "Whether a further one would be refused")};

  static bool Recall(Features& features, const Params& check, std::string_view, uint64_t,
                     const Responder& responder) {
    if (!features.access.Revoked().IsLoaded()) return false;
    const Access::Verdict verdict = features.access.Check(check);
    const Checked checked = Describe(verdict);
    responder.Succeed(&checked);
    return true;
  }

  void Run() override {
    fFeatures.access.Revoked().WhenLoaded(Deadline(),
                                          [this] { Finish(Describe(fFeatures.access.Check(GetParams()))); });
  }

 private:
  static Checked Describe(const Access::Verdict& verdict) {
    return {sizeof(Checked),      verdict.reason.empty(), Text(verdict.viewer),
            Text(verdict.reason), verdict.seats.taken,    verdict.seats.areFull};
  }
};

class EndView final : public RoleCall<Easy_EndView_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kViewerField<Params>.Required(),
      EASY_FIELD(Params, view, "As given to CheckToken").Printable(128).Required()};

  static bool Recall(Features& features, const Params& ended, std::string_view, uint64_t,
                     const Responder& responder) {
    features.access.GetAudience().End(std::string(View(ended.viewer)), View(ended.view));
    responder.Succeed();
    return true;
  }

  void Run() override {
    Recall(fFeatures, GetParams(), {}, 0, {});
    End({});
  }
};

class RevokeViewer final : public RoleCall<Easy_RevokeViewer_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr bool kIsVital = true;
  static constexpr Easy_Field kParams[] = {kViewerField<Params>.Required(),
                                           EASY_FIELD(Params, lift, "True lets the viewer in again")};

  static std::string KeyOf(const Features& features, const Params& revocation) {
    return features.keys.Watching(View(revocation.viewer));
  }

  void Run() override {
    fFeatures.access.Revoked().Set(View(GetParams().viewer), !GetParams().lift, Deadline(),
                                   [this](const Status& status) { End(status); });
  }
};

class ListViews final : public RoleCall<Easy_ListViews_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr int64_t kDefaultLimit = 100;
  static constexpr int64_t kMostRead = 1000;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, viewer, "Only this viewer's").Printable(128),
      EASY_FIELD(Params, serial, "Only those of this device").Printable(128),
      EASY_FIELD(Params, cursor, "The last page's next_cursor").Printable(41),
      EASY_FIELD(Params, limit, "The most to give").Range(1, kMostRead).Fallback(kDefaultLimit)};
  static constexpr Easy_Field kView[] = {
      EASY_FIELD(Easy_View, started_at_ms, "In milliseconds since 1970").Range(0, INT64_MAX),
      kViewerField<Easy_View>,
      kSerialField<Easy_View>,
      kChannelField<Easy_View>,
      EASY_FIELD(Easy_View, address, "The player's"),
      EASY_FIELD(Easy_View, protocol, "Such as rtsp or hls"),
      EASY_FIELD(Easy_View, node, "The media node")};
  static constexpr Easy_Shape kViewShape = ShapeOf<Easy_View>(kView);
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_ListViews_Result, views, "Newest first").Items(kViewShape),
      EASY_FIELD(Easy_ListViews_Result, next_cursor,
                 "Empty at the end; a filtered page may be short before that")};

  void Run() override {
    const Params& query = GetParams();
    const std::string_view cursor = View(query.cursor);
    const size_t dash = cursor.find('-');
    if (!cursor.empty() &&
        (dash == std::string_view::npos || ParseInteger(cursor.substr(0, dash)).value_or(0) < 1 ||
         ParseInteger(cursor.substr(dash + 1)).value_or(-1) < 0)) {
      return End({Status::kInvalid, "cursor is not one that ListViews gave"});
    }
    const int64_t limit = query.limit;
    const int64_t read = query.viewer.size + query.serial.size > 0 ? kMostRead : limit;
    const std::string key = fFeatures.keys.Views();
    fFeatures.router.Send(key,
                          Args::Of("XREVRANGE", key, cursor.empty() ? "+" : cursor, "-", "COUNT", read + 1),
                          Deadline(), [=, this](const Result<Reply>& entries) {
                            entries.Ok() ? Answer(*entries, read, limit) : End(entries.GetStatus());
                          });
  }

 private:
  void Answer(Reply entries, size_t read, size_t limit) {
    const auto fits = [](Easy_Text wanted, Easy_Text text) {
      return wanted.size == 0 || View(wanted) == View(text);
    };
    std::vector<Easy_View> views;
    size_t next = 0;
    for (; next < std::min(entries.Size(), read) && views.size() < limit; ++next) {
      const Easy_View view = ViewRecord::Decode(entries[next][1].Field("v1").Text());
      if (view.viewer.size > 0 && fits(GetParams().viewer, view.viewer) &&
          fits(GetParams().serial, view.serial))
        views.push_back(view);
    }
    Finish(Easy_ListViews_Result{0, List(views), Text(entries[next][0].Text())});
  }
};

}  // namespace

constinit const Role kIssueTokenRole =
    MakeRole<IssueToken>({.code = Easy_IssueToken_Role,
                          .name = "IssueToken",
                          .help = "Gives a viewer a token for one camera, and the stable URLs that carry it.",
                          .params = ShapeOf<Easy_IssueToken_Params>(IssueToken::kParams),
                          .result = ShapeOf<Easy_IssueToken_Result>(IssueToken::kResult)});

constinit const Role kCheckTokenRole =
    MakeRole<CheckToken>({.code = Easy_CheckToken_Role,
                          .name = "CheckToken",
                          .help = "Tells, from memory, whether a token opens a camera now.",
                          .read_only = true,
                          .params = ShapeOf<Easy_CheckToken_Params>(CheckToken::kParams),
                          .result = ShapeOf<Easy_CheckToken_Result>(CheckToken::kResult)});

constinit const Role kEndViewRole =
    MakeRole<EndView>({.code = Easy_EndView_Role,
                       .name = "EndView",
                       .help = "Stops counting a playback against its viewer's cap.",
                       .params = ShapeOf<Easy_EndView_Params>(EndView::kParams)});

constinit const Role kRevokeViewerRole =
    MakeRole<RevokeViewer>({.code = Easy_RevokeViewer_Role,
                            .name = "RevokeViewer",
                            .help = "Shuts a viewer out for 30 days, and ends what they are watching.",
                            .params = ShapeOf<Easy_RevokeViewer_Params>(RevokeViewer::kParams)});

constinit const Role kListViewsRole =
    MakeRole<ListViews>({.code = Easy_ListViews_Role,
                         .name = "ListViews",
                         .help = "Lists who began to watch what, newest first.",
                         .read_only = true,
                         .params = ShapeOf<Easy_ListViews_Params>(ListViews::kParams),
                         .result = ShapeOf<Easy_ListViews_Result>(ListViews::kResult)});

}  // namespace easy
