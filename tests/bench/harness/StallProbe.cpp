#include "tests/bench/harness/StallProbe.h"

#include <pthread.h>

#include <future>

#include "tests/bench/harness/Verdict.h"

namespace easy::bench {

StallProbe::StallProbe(test::LoadedModule& module) : fModule(module) {
  std::promise<pthread_t> thread;
  module.Dispatch(Easy_ListCameras_Role, nullptr,
                  [&](const Easy_Outcome&) { thread.set_value(pthread_self()); });
  const pthread_t itsThread = thread.get_future().get();
  Require(itsThread != pthread_self() && pthread_getcpuclockid(itsThread, &fClock) == 0,
          "cannot find the module's thread");
  fThread = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(Milliseconds(1))) Probe();
  });
}

void StallProbe::Probe() {
  const auto answered = std::make_shared<std::promise<Microseconds>>();
  fModule.Dispatch(Easy_ListCameras_Role, nullptr,
                   [this, answered](const Easy_Outcome&) { answered->set_value(ReadClock(fClock)); });
  const Microseconds asked = ReadClock(fClock);
  const Microseconds stall = answered->get_future().get() - asked;
  if (stall > fLongest.load()) fLongest = stall;
}

}  // namespace easy::bench
