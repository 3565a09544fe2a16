#include "tests/bench/fleet/Traffic.h"

#include "tests/support/Eventually.h"

namespace easy::bench {
namespace {

constexpr Milliseconds kInterval{5};
constexpr size_t kCallsInARow = 300;

}  // namespace

Traffic::Traffic(test::LoadedModule& module, const Fleet& fleet, size_t first)
    : fFirst(first), fThread([this, &module, &fleet](const std::stop_token& stop) {
        for (size_t i = fFirst; i < fleet.Size() && !stop.stop_requested(); ++i) {
          Send(module, fleet.Registration(i));
          std::this_thread::sleep_for(kInterval);
        }
      }) {}

void Traffic::Send(test::LoadedModule& module, const Easy_DeviceInfo_Params& params) {
  std::unique_lock lock(fJournal->mutex);
  Call& call = fJournal->calls.emplace_back(Call{.began = Now()});
  lock.unlock();
  module.Dispatch(Easy_RedisSetDevice_Role, &params,
                  [journal = fJournal, &call](const Easy_Outcome& outcome) {
                    const std::scoped_lock ending(journal->mutex);
                    call.ended = Now();
                    call.succeeded = outcome.error == QTSS_NoErr;
                  });
}

TimePoint Traffic::AwaitService(TimePoint fault) const {
  TimePoint served;
  test::Await("calls to succeed again", [&] {
    const std::scoped_lock lock(fJournal->mutex);
    size_t inARow = 0;
    for (const Call& call : fJournal->calls) {
      if (call.ended == TimePoint()) break;
      inARow = call.succeeded && call.began > fault ? inARow + 1 : 0;
      if (inARow == 1) served = call.ended;
    }
    return inARow >= kCallsInARow;
  });
  return served;
}

size_t Traffic::Next() const {
  const std::scoped_lock lock(fJournal->mutex);
  return fFirst + fJournal->calls.size();
}

void Traffic::Stop() {
  fThread.request_stop();
  fThread.join();
}

}  // namespace easy::bench
