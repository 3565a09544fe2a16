#include "module/roles/rankings/Rankings.h"

#include "LuaScripts.h"

namespace easy {
namespace {

constexpr Milliseconds kLife = std::chrono::days(1);

}  // namespace

Rankings::Rankings(Services& services)
    : fServices(services),
      fRecorder(services.router, {lua::clock, lua::boards, lua::record_durations},
                Batcher::Always(Args::Of(kLife.count(), kMaxNames))),
      fLister({lua::clock, lua::boards, lua::list_slowest}) {}

void Rankings::Record(std::string_view board, std::string_view name, Milliseconds duration,
                      TimePoint deadline, ReplyCallback done) {
  const std::string key = fServices.keys.Board(board);
  Batcher::Input& input = fRecorder.Join(key, deadline, std::move(done));
  input.keys.Add(key, fServices.keys.BoardTimes(key));
  input.args.Add(duration.count(), name);
}

void Rankings::Record(std::string_view board, std::string_view name, Milliseconds duration) {
  Record(board, name, duration, fServices.Deadline(), [](const Result<Reply>&) {});
}

void Rankings::List(std::string_view board, Milliseconds least, Milliseconds most, int64_t limit,
                    TimePoint deadline, ReplyCallback done) {
  const std::string key = fServices.keys.Board(board);
  fServices.router.Send(
      fLister, key,
      Args::Of(2, key, fServices.keys.BoardTimes(key), kLife.count(), least.count(), most.count(), limit),
      deadline, std::move(done));
}

}  // namespace easy
