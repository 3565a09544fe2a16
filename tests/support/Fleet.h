// Many devices at once, and what tests ask about a module and its Redis.
#pragma once

#include <set>

#include "tests/support/Deployment.h"
#include "tests/support/LoadedModule.h"

namespace easy::test {

// The errors of a call that did not reach Redis, or whose reply did not come back.
inline const std::vector<QTSS_Error> kLinkErrors = {QTSS_NotConnected, Easy_OutcomeUnknown};

// "cam000000" and onwards, which is also their byte order.
Words Serials(int count, const std::string& stem = "cam");
// Registers each with the session "s". Throws if any fails.
void RegisterAll(LoadedModule& module, const Words& serials);
// Every page of ListDevices. A failure's message ends the list.
Words ListSerials(LoadedModule& module, int64_t pageSize = 1000);
// Whether the module is ready, and a registration and its goodbye get through.
bool Serves(LoadedModule& module);
// The warnings and errors in its log that contain `text`.
Words Complaints(const LoadedModule& module, const std::string& text = "");

Words KeysWithoutTtl(Deployment& redis);
// Redis's ids of the connections of that name.
std::set<std::string> ClientIds(RedisServer& server, const std::string& name = "easyredis");

// Of this process.
size_t OpenDescriptors();
size_t RunningThreads();
// What the allocator has handed out. Sanitizers bring their own, and then this stays level.
int64_t HeapBytes();

// Runs `step` with 0, 1, 2... at a steady rate on a thread of its own, until it is destroyed.
class Traffic {
 public:
  Traffic(int perSecond, std::function<void(int)> step);

 private:
  std::jthread fThread;
};

}  // namespace easy::test
