#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "module/roles/Features.h"
#include "module/roles/rounds/RoundFields.h"

namespace easy {
namespace {

constexpr int64_t kMaxLimit = 10'000;

// A call that gives a page of a round's winners from the archive.
class WinnersCall : public RoleCall<Easy_Winners_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kRoundField<Params>, kCursorField<Params>,
      EASY_FIELD(Params, limit, "The most winners to give").Range(1, kMaxLimit).Fallback(kMaxLimit)};

  void Run() override {
    const std::optional<int64_t> skipped =
        GetParams().cursor.size > 0 ? ParseInteger(View(GetParams().cursor)) : 0;
    if (skipped.value_or(-1) < 0) return End({Status::kInvalid, "cursor is not one that a page gave"});
    fFeatures.rounds.archive.Use(
        [this, skipped](ArchiveFile& file) { Read(file, *skipped); },
        [this](const Status& read) {
          if (!read.Ok()) return End(read);
          if (fIsArchived) return Answer();
          End({Status::kNotFound,
               fmt::format(
                   "this node's archive has no round {}; one comes to it some seconds after it closes",
                   View(GetParams().round))});
        });
  }

 protected:
  virtual void Answer() = 0;

  std::vector<ArchiveFile::Winner> fWinners;
  std::string fNextCursor;

 private:
  void Read(ArchiveFile& file, int64_t skipped) {
    const std::optional<std::string> id = file.Find(std::string(View(GetParams().round)));
    fIsArchived = id.has_value();
    if (!id) return;
    const int64_t limit = GetParams().limit;
    fWinners = file.ReadWinners(*id, skipped, limit + 1);
    if (std::ssize(fWinners) <= limit) return;
    fWinners.pop_back();
    fNextCursor = std::to_string(skipped + limit);
  }

  bool fIsArchived = false;
};

class ListWinners final : public WinnersCall {
 public:
  using WinnersCall::WinnersCall;
  using Page = Easy_ListWinners_Result;
  static constexpr Easy_Field kWinner[] = {EASY_FIELD(Easy_Winner, account, "Who won"),
                                           EASY_FIELD(Easy_Winner, code, "Its code"),
                                           EASY_FIELD(Easy_Winner, rank, "ordinary or allowed"),
                                           EASY_FIELD(Easy_Winner, won_at, "When, by Redis's clock")};
  static constexpr Easy_Shape kWinnerShape = ShapeOf<Easy_Winner>(kWinner);
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, winners, "In the order in which they won").Items(kWinnerShape),
      kNextCursorField<Page>};

 private:
  void Answer() override {
    std::vector<Easy_Winner> winners;
    for (const auto& [account, code, rank, wonAt] : fWinners)
      winners.push_back({Text(account), Text(code), Text(rank), Text(wonAt)});
    Finish(Page{.winners = List(winners), .next_cursor = Text(fNextCursor)});
  }
};

class ExportWinners final : public WinnersCall {
 public:
  using WinnersCall::WinnersCall;
  using Page = Easy_ExportWinners_Result;
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, csv, "Rows of account, code, rank and won_at; the first page has the header"),
      kNextCursorField<Page>};

 private:
  // Quotes do not keep a spreadsheet from running a formula, and an apostrophe does.
  static void WriteCell(std::ostream& csv, const std::string& text) {
    const size_t first = text.find_first_not_of(' ');
    const bool wouldRun = first != std::string::npos && text.find_first_of("=+-@") == first;
    csv << std::quoted(wouldRun ? '\'' + text : text, '"', '"') << ',';
  }

  void Answer() override {
    std::ostringstream csv;
    if (GetParams().cursor.size == 0) csv << "account,code,rank,won_at\r\n";
    for (const ArchiveFile::Winner& winner : fWinners) {
      WriteCell(csv, winner.account);
      WriteCell(csv, winner.code);
      csv << winner.rank << ',' << winner.wonAt << "\r\n";
    }
    Finish(Page{.csv = Text(csv.view()), .next_cursor = Text(fNextCursor)});
  }
};

}  // namespace

constinit const Role kListWinnersRole =
    MakeRole<ListWinners>({.code = Easy_ListWinners_Role,
                           .name = "ListWinners",
                           .help = "Gives a page of a closed round's winners, from this node's archive.",
                           .read_only = true,
                           .params = ShapeOf<Easy_Winners_Params>(WinnersCall::kParams),
                           .result = ShapeOf<ListWinners::Page>(ListWinners::kResult)});

constinit const Role kExportWinnersRole = MakeRole<ExportWinners>(
    {.code = Easy_ExportWinners_Role,
     .name = "ExportWinners",
     .help = "Gives a page of a closed round's winners as CSV, from this node's archive.",
     .read_only = true,
     .params = ShapeOf<Easy_Winners_Params>(WinnersCall::kParams),
     .result = ShapeOf<ExportWinners::Page>(ExportWinners::kResult)});

}  // namespace easy
