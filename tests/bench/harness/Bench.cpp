#include "tests/bench/harness/Bench.h"

#include <algorithm>

#include "tests/bench/harness/Verdict.h"

namespace easy::bench {

using namespace std::chrono_literals;

void Bench::Compare(const Contest& contest) {
  std::vector<Standing> standings;
  for (const Contender& contender : contest.contenders)
    standings.push_back({contender.name, contender.target});
  for (size_t round = 0; round < fOptions.Rounds(contest.rounds, contest.quickRounds); ++round) {
    for (size_t place = 0; place < standings.size(); ++place) {
      const size_t next = (round + place) % standings.size();
      if (fOptions.Includes(standings[next].name)) Play(contest.contenders[next], standings[next]);
    }
  }
  fReport.byRedisCpu = contest.byRedisCpu;
  fReport.standings = std::move(standings);
}

void Bench::Play(const Contender& contender, Standing& standing) const {
  if (!standing.absence.empty()) return;
  try {
    Turn turn(fOptions.Length(600ms, 200ms));
    contender.play(turn);
    standing.samples.push_back(turn.Measured());
  } catch (const Unavailable& missing) {
    standing.absence = missing.what();
  } catch (const std::exception& fault) {
    throw std::runtime_error(contender.name + ": " + fault.what());
  }
}

void Bench::Tabulate(const std::string& row, const std::string& column, double value, const std::string& unit,
                     double limit) {
  std::vector<Figure>& figures = fReport.figures;
  const auto known = std::ranges::find_if(
      figures, [&](const Figure& figure) { return figure.name == row && figure.column == column; });
  Figure& figure =
      known != figures.end() ? *known : figures.emplace_back(Figure{row, unit, limit, {}, column});
  figure.values.push_back(value);
}

}  // namespace easy::bench
