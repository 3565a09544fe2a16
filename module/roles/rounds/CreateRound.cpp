#include <fmt/core.h>

#include "module/roles/Features.h"
#include "module/roles/Packing.h"
#include "module/roles/rounds/RoundFields.h"

namespace easy {
namespace {

constexpr int64_t kMaxCodes = 1'000'000;
constexpr int64_t kMaxListed = 100'000;
constexpr int64_t kMaxCameras = 64;
constexpr size_t kCodeBytes = 10;
// Each request holds up Redis for about a millisecond.
constexpr int64_t kCodesPerRequest = 1000;
constexpr size_t kAccountsPerItem = 64;
constexpr int64_t kItemsPerRequest = 64;
constexpr int64_t kDraftLifeMs = int64_t{10} * 60 * 1000;
constexpr int64_t kDefaultRedeemingMs = int64_t{24} * 3600 * 1000;

constexpr Easy_Field kAccount[] = {Field::Plain<Easy_Text>("An account").Printable(128).Required()};
constexpr Easy_Shape kAccountShape = ShapeOf<Easy_Text>(kAccount);

// Builds the round as a draft, and gives it its name last. So one that fails half-way is never seen, and
// leaves its name free.
class CreateRound final : public RoleCall<Easy_CreateRound_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kRoundField<Params>,
      EASY_FIELD(Params, opens_at, "An RFC 3339 time; now, if left out").Printable(64),
      EASY_FIELD(Params, closes_at, "An RFC 3339 time").Printable(64).Required(),
      EASY_FIELD(Params, redeem_until, "An RFC 3339 time; a day after the close, if left out").Printable(64),
      EASY_FIELD(Params, codes, "How many to generate for ordinary accounts").Range(0, kMaxCodes),
      EASY_FIELD(Params, reserved_codes, "How many to generate for allowed accounts").Range(0, kMaxCodes),
      EASY_FIELD(Params, imported_codes, "How many more for ordinary accounts will be imported")
          .Range(0, kMaxCodes),
      EASY_FIELD(Params, imported_reserved_codes, "The same for allowed accounts").Range(0, kMaxCodes),
      EASY_FIELD(Params, allow, "Accounts that draw from the reserved pool")
          .Items(kAccountShape)
          .Range(0, kMaxListed),
      EASY_FIELD(Params, deny, "Accounts that get nothing, even if allowed")
          .Items(kAccountShape)
          .Range(0, kMaxListed),
      EASY_FIELD(Params, series, "An account wins once in all the rounds of a series").Printable(128),
      EASY_FIELD(Params, cameras, "What a code gives tokens for")
          .Items(kRoundCameraShape)
          .Range(0, kMaxCameras)};

  void Run() override;

 private:
  Result<Args> Header();
  void AddList(Rank rank, Easy_List accounts);
  void CheckName(const Args& header);
  void Draft(const Args& step);
  void Fill(const RoundState& draft);
  void Publish(bool needsReplica);

  RoundStore& fStore = fFeatures.rounds.store;
  RoundName fRound;
  std::vector<std::string> fListItems;
  bool fIsArchived = false;
  bool fDirectoryHasReplica = false;
};

void CreateRound::Run() {
  const Result<Args> header = Header();
  if (!header.Ok()) return End(header.GetStatus());
  fRound = {std::string(View(GetParams().round)), RandomHex(8), std::string(View(GetParams().series))};
  AddList(kAllowed, GetParams().allow);
  AddList(kDenied, GetParams().deny);
  // The archive remembers names that Redis has lost. One that cannot be read holds no round up.
  fFeatures.rounds.archive.Use(
      [this](ArchiveFile& file) { fIsArchived = file.Find(fRound.name).has_value(); },
      [this, header = *header](const Status&) {
        fIsArchived ? End(RoundStore::NameIsTaken(fRound.name)) : CheckName(header);
      });
}

Result<Args> CreateRound::Header() {
  const Params& round = GetParams();
  const auto timeOr = [](std::string_view field, Easy_Text given, int64_t otherwise) {
    return given.size > 0 ? ParseTime(field, View(given)) : otherwise;
  };
  const Result<int64_t> opens = timeOr("opens_at", round.opens_at, 0);
  if (!opens.Ok()) return opens.GetStatus();
  const Result<int64_t> closes = ParseTime("closes_at", View(round.closes_at));
  if (!closes.Ok()) return closes.GetStatus();
  const Result<int64_t> redeems = timeOr("redeem_until", round.redeem_until, *closes + kDefaultRedeemingMs);
  if (!redeems.Ok()) return redeems.GetStatus();
  if (*closes <= *opens) return Status(Status::kInvalid, "closes_at must be after opens_at");
  if (*redeems < *closes) return Status(Status::kInvalid, "redeem_until may not be before closes_at");

  const int64_t general = round.codes + round.imported_codes;
  const int64_t reserved = round.reserved_codes + round.imported_reserved_codes;
  if (general + reserved == 0) return Status(Status::kInvalid, "a round needs codes, generated or imported");
  std::string cameras;
  for (size_t index = 0; index < round.cameras.count; ++index) {
    Pack(cameras, View(At<Easy_RoundCamera>(round.cameras, index).serial));
    Pack(cameras, At<Easy_RoundCamera>(round.cameras, index).channel);
  }
  return Args::Of("header", "opens_at", *opens, "closes_at", *closes, "redeem_until", *redeems, "size1",
                  general, "size2", reserved, "cameras", cameras, "redeeming",
                  round.redeem_until.size > 0 ? 0 : kDefaultRedeemingMs);
}

void CreateRound::AddList(Rank rank, Easy_List accounts) {
  for (size_t index = 0; index < accounts.count; ++index) {
    if (index % kAccountsPerItem == 0) fListItems.emplace_back(kRankNames[rank]);
    fListItems.back().append(1, '\n').append(View(At<Easy_Text>(accounts, index)));
  }
}

void CreateRound::CheckName(const Args& header) {
  fStore.CheckName(fRound.name, [this, header](const Result<bool>& hasReplica) {
    if (!hasReplica.Ok()) return End(hasReplica.GetStatus());
    fDirectoryHasReplica = *hasReplica;
    Draft(header);
  });
}

void CreateRound::Draft(const Args& step) {
  fStore.Draft(fRound, Args::Of(kDraftLifeMs, step), [this](const Result<RoundState>& draft) {
    if (draft.Ok()) return Fill(*draft);
    const bool isLost = draft.GetStatus().GetCode() == Status::kNotFound;
    End({Status::kNotSent, "the round was not made, and its name is free: " +
                               (isLost ? "Redis lost part of it" : draft.GetStatus().Message())});
  });
}

void CreateRound::Fill(const RoundState& draft) {
  if (draft.now >= draft.closesAt) {
    return End({Status::kInvalid,
                fmt::format("closes_at has passed; by Redis's clock it is {}", FormatTime(draft.now))});
  }
  if (draft.listItems < std::ssize(fListItems)) {
    Args step = Args::Of("lists", draft.listItems);
    const int64_t end = std::min(std::ssize(fListItems), draft.listItems + kItemsPerRequest);
    for (int64_t item = draft.listItems; item < end; ++item) step.Add(fListItems[item]);
    return Draft(step);
  }
  for (const Rank pool : {kOrdinary, kAllowed}) {
    const int64_t wanted = pool == kOrdinary ? GetParams().codes : GetParams().reserved_codes;
    const int64_t count = std::min(wanted - draft.loaded[pool], kCodesPerRequest);
    if (count == 0) continue;
    Args step = Args::Of(pool + 1, draft.loaded[pool]);
    const std::string digits = RandomHex(count * kCodeBytes);
    for (size_t at = 0; at < digits.size(); at += 2 * kCodeBytes)
      step.Add(std::string_view(digits).substr(at, 2 * kCodeBytes));
    return Draft(step);
  }
  Publish(draft.needsReplica);
}

// If this stops between its two steps, the keeper takes the second.
void CreateRound::Publish(bool needsReplica) {
  fStore.AddName(fRound, fDirectoryHasReplica, [this, needsReplica](const Status& named) {
    if (!named.Ok()) return End(named);
    fStore.Advance(fRound, Args::Of("write"), needsReplica, [this](const Result<RoundState>& state) {
      if (state.Ok()) return Finish(RoundReport(*state).Get());
      End({Status::kOutcomeUnknown,
           "GetRound tells whether the round was made: " + state.GetStatus().Message()});
    });
  });
}

}  // namespace

constinit const Role kCreateRoundRole = MakeRole<CreateRound>(
    {.code = Easy_CreateRound_Role,
     .name = "CreateRound",
     .help = "Makes a round with its codes and its lists of accounts. A name is never reused.",
     .params = ShapeOf<Easy_CreateRound_Params>(CreateRound::kParams),
     .result = kRoundShape});

}  // namespace easy
