#pragma once

#include <string>
#include <vector>

#include "tests/bench/harness/Turn.h"

namespace easy::bench {

// A contender's samples, one a round.
struct Standing {
  std::string name;
  double target = 0;
  std::vector<Sample> samples;
  std::string absence;  // why it could not take part
};

// A measurement that has no baseline. Where it has a limit, lower is better.
struct Figure {
  std::string name;
  std::string unit;
  double limit = 0;  // none if 0
  std::vector<double> values;
  std::string column;  // with one, the figures of a name make one row of a table
};

struct WorkloadReport {
  std::string workload;
  bool byRedisCpu = false;
  std::vector<Standing> standings;  // the module's first
  std::vector<Figure> figures;
};

double Median(std::vector<double> values);

// Standings as plain columns, and figures as Markdown.
std::string AsTable(const WorkloadReport& report);

// A list with an object for each baseline, which has `workload`, `baseline` and `ratio`, and for each figure.
std::string AsJson(const std::vector<WorkloadReport>& reports);

}  // namespace easy::bench
