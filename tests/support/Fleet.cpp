#include "tests/support/Fleet.h"

#include <fmt/core.h>
#include <malloc.h>

#include <filesystem>

#include "os/Text.h"
#include "tests/support/Ledger.h"

namespace easy::test {
namespace {

size_t EntriesOf(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

}  // namespace

Words Serials(int count, const std::string& stem) {
  Words serials;
  for (int i = 0; i < count; ++i) serials.push_back(fmt::format("{}{:06}", stem, i));
  return serials;
}

void RegisterAll(LoadedModule& module, const Words& serials) {
  Ledger ledger;
  for (const std::string& serial : serials) {
    module.SetDevice({serial, "s"}, ledger.Next());
    Await("room for more calls", [&ledger] { return ledger.Pending() < 256; });
  }
  // A slow machine may miss a deadline, and then the module writes the device later by itself.
  const auto failures = ledger.Failures(kLinkErrors);
  if (!failures.empty()) throw std::runtime_error("cannot register: " + failures.begin()->first);
  if (ledger.Count(QTSS_NoErr) == serials.size()) return;
  Await("the fleet", [&] { return std::ranges::includes(ListSerials(module), serials); });
}

Words ListSerials(LoadedModule& module, int64_t pageSize) {
  Words serials;
  std::string cursor;
  do {
    const Answer<DevicePage> page = module.ListDevices(cursor, pageSize);
    if (!page.Ok()) serials.push_back(page.message);
    for (const Device& device : page->devices) serials.push_back(device.serial);
    cursor = page->nextCursor;
  } while (!cursor.empty());
  return serials;
}

bool Serves(LoadedModule& module) {
  if (!module.GetStatus().ready) return false;
  const Device probe{"probe", RandomHex(8)};
  const bool registered = module.SetDevice(probe).Ok();
  return module.DelDevice(probe.serial, probe.session).value && registered;
}

Words Complaints(const LoadedModule& module, const std::string& text) {
  Words lines = module.Log(Easy_LogWarning);
  std::erase_if(lines, [&text](const std::string& line) { return line.find(text) == std::string::npos; });
  return lines;
}

Words KeysWithoutTtl(Deployment& redis) {
  Words lasting;
  for (RedisServer* master : redis.Masters()) {
    for (const std::string& key : master->Run({"KEYS", "*"}).Texts()) {
      if (master->Run({"PTTL", key}).integer == -1) lasting.push_back(key);
    }
  }
  return lasting;
}

std::set<std::string> ClientIds(RedisServer& server, const std::string& name) {
  std::set<std::string> ids;
  for (const auto& client : server.Clients(name)) ids.insert(client.at("id"));
  return ids;
}

size_t OpenDescriptors() { return EntriesOf("/proc/self/fd"); }
size_t RunningThreads() { return EntriesOf("/proc/self/task"); }

int64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

Traffic::Traffic(int perSecond, std::function<void(int)> step)
    : fThread([perSecond, step = std::move(step)](const std::stop_token& stop) {
        const TimePoint start = Now();
        for (int i = 0; !stop.stop_requested(); ++i) {
          std::this_thread::sleep_until(start + 1'000'000us * i / perSecond);
          step(i);
        }
      }) {}

}  // namespace easy::test
