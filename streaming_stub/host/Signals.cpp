#include "streaming_stub/host/Signals.h"

#include <event2/event.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace easy::stub {

Signals::Signals(EventThread& thread, std::function<void(int)> handler) : fHandler(std::move(handler)) {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&wanted, number);
  pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
  fDescriptor = FileDescriptor(signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!fDescriptor.IsOpen())
    throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
  fWatch.reset(event_new(
      thread.Base(), fDescriptor.Get(), EV_READ | EV_PERSIST,
      [](int, short, void* self) { static_cast<Signals*>(self)->Read(); }, this));
  event_add(fWatch.get(), nullptr);
}

void Signals::Read() const {
  signalfd_siginfo info{};
  while (read(fDescriptor.Get(), &info, sizeof info) > 0) fHandler(static_cast<int>(info.ssi_signo));
}

}  // namespace easy::stub
