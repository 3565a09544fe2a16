#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr int64_t kMaxBodyBytes = int64_t{2} << 20;
constexpr int64_t kDefaultWaitMs = 10'000;
constexpr int64_t kDefaultBuildMs = 5'000;
constexpr int64_t kLongestLifeMs = Milliseconds(std::chrono::days(30)).count();

template <typename Struct>
constexpr Field kKeyField = EASY_FIELD(Struct, key, "Names the page").FreeName(512);
template <typename Struct>
constexpr Field kLeaseField = EASY_FIELD(Struct, lease, "From the GetPage that said build").Printable(64);

// It names no key: while it waits for a build, it must not hold up the PutPage that ends it.
class GetPage final : public RoleCall<Easy_GetPage_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kKeyField<Params>,
      EASY_FIELD(Params, wait_ms, "How long to wait for another's build")
          .Range(1, 60'000)
          .Fallback(kDefaultWaitMs),
      EASY_FIELD(Params, build_ms, "How long others leave a build to this caller, before one takes it over")
          .Range(1, 600'000)
          .Fallback(kDefaultBuildMs),
      EASY_FIELD(Params, refresh, "Build even a fresh page; heeded once in page_refresh_interval")};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_Page, status,
                 "hit; stale, while another builds; build, and then call PutPage; or busy, after wait_ms"),
      EASY_FIELD(Easy_Page, body, "With hit and stale"), EASY_FIELD(Easy_Page, lease, "With build"),
      EASY_FIELD(Easy_Page, degraded, "Redis is away, so every caller builds")};

  static bool Recall(Features& features, const Params& asked, std::string_view /*key*/, uint64_t /*hash*/,
                     const Responder& responder) {
    if (asked.refresh) return false;
    const PageCache::Body body = features.pages.Recall(features.keys.Of(Keys::kPage, View(asked.key)));
    if (!body) return false;
    const Easy_Page page = PageCache::Hit(*body);
    responder.Succeed(&page);
    return true;
  }

  void Run() override {
    const Params& asked = GetParams();
    fFeatures.pages.Get(fFeatures.keys.Of(Keys::kPage, View(asked.key)),
                        {.buildTime = Milliseconds(asked.build_ms),
                         .patience = Arrival() + Milliseconds(asked.wait_ms),
                         .wantsRefresh = asked.refresh,
                         .done = [this](const Easy_Page& page) {
                           if (page.body.data != nullptr) NoteCacheHit();
                           Finish(page);
                         }});
  }
};

template <typename Params>
class PageWrite : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

  static std::string KeyOf(const Features& features, const Params& page) {
    return features.keys.Of(Keys::kPage, View(page.key));
  }
};

class PutPage final : public PageWrite<Easy_PutPage_Params> {
 public:
  using PageWrite::PageWrite;
  using Outcome = Easy_PutPage_Result;
  static constexpr Easy_Field kParams[] = {
      kKeyField<Params>, EASY_FIELD(Params, body, "The page").Range(0, kMaxBodyBytes),
      EASY_FIELD(Params, ttl_ms, "How long it is fresh").Required().Range(1, kLongestLifeMs),
      EASY_FIELD(Params, stale_ms, "How much longer it may be given out while another is built")
          .Range(0, kLongestLifeMs),
      kLeaseField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Outcome, stored, "False if the page was invalidated, stored or refreshed since the lease"),
      EASY_FIELD(Outcome, degraded, "Redis is away, so the page may not have been stored")};

  void Run() override {
    fFeatures.pages.EndBuild(*this, GetParams(), [this](const Result<bool>& stored) {
      Finish(Outcome{.stored = stored.Ok() && *stored, .degraded = !stored.Ok()});
    });
  }
};

class AbandonPage final : public PageWrite<Easy_AbandonPage_Params> {
 public:
  using PageWrite::PageWrite;
  static constexpr Easy_Field kParams[] = {kKeyField<Params>, kLeaseField<Params>.FreeName(64)};

  void Run() override {
    fFeatures.pages.EndBuild(*this, {.lease = GetParams().lease},
                             [this](const Result<bool>& ended) { End(ended.GetStatus()); });
  }
};

class InvalidatePage final : public PageWrite<Easy_InvalidatePage_Params> {
 public:
  using PageWrite::PageWrite;
  static constexpr Easy_Field kParams[] = {kKeyField<Params>};

  void Run() override {
    fFeatures.pages.Invalidate(*this, [this](const Status& status) { End(status); });
  }
};

}  // namespace

constinit const Role kGetPageRole =
    MakeRole<GetPage>({.code = Easy_GetPage_Role,
                       .name = "GetPage",
                       .help = "Gives a cached page, or tells one caller in the cluster to build it.",
                       .params = ShapeOf<Easy_GetPage_Params>(GetPage::kParams),
                       .result = ShapeOf<Easy_Page>(GetPage::kResult)});

constinit const Role kPutPageRole =
    MakeRole<PutPage>({.code = Easy_PutPage_Role,
                       .name = "PutPage",
                       .help = "Stores a page. With a lease, only if nothing has happened to it since.",
                       .params = ShapeOf<Easy_PutPage_Params>(PutPage::kParams),
                       .result = ShapeOf<Easy_PutPage_Result>(PutPage::kResult)});

constinit const Role kAbandonPageRole =
    MakeRole<AbandonPage>({.code = Easy_AbandonPage_Role,
                           .name = "AbandonPage",
                           .help = "Gives a build up, so that the next caller need not wait for its lease.",
                           .params = ShapeOf<Easy_AbandonPage_Params>(AbandonPage::kParams)});

constinit const Role kInvalidatePageRole = MakeRole<InvalidatePage>(
    {.code = Easy_InvalidatePage_Role,
     .name = "InvalidatePage",
     .help = "Removes a page, its stale copy, and the lease of whoever is building it.",
     .params = ShapeOf<Easy_InvalidatePage_Params>(InvalidatePage::kParams)});

}  // namespace easy
