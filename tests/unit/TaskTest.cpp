#include <gmock/gmock.h>
#include <netinet/in.h>

#include <array>
#include <csignal>

#include "task/EventThread.h"
#include "task/Socket.h"
#include "tests/support/Eventually.h"
#include "tests/support/TcpServer.h"

namespace easy::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kAnHour = 3'600'000;

class ScriptedTask final : public Task {
 public:
  ScriptedTask(EventThread& thread, std::function<int64_t(EventFlags)> run)
      : Task(thread), fRun(std::move(run)) {}

 private:
  int64_t Run() override { return fRun(GetEvents()); }

  std::function<int64_t(EventFlags)> fRun;
};

class TaskTest : public testing::Test {
 protected:
  ~TaskTest() override { fThread.Stop(); }

  // A task that notes the events of each run, and then gives what `run` gives. Make it before Start().
  Task& Record(std::function<int64_t(Task::EventFlags)> run) {
    return fTask.emplace(fThread, [this, run = std::move(run)](Task::EventFlags events) {
      fRuns.push_back(events);
      return run(events);
    });
  }

  // Waits for a condition on what only the event thread may touch.
  bool OnThread(const std::function<bool()>& condition) {
    return Eventually([&] {
      bool met = false;
      fThread.Invoke([&] { met = condition(); });
      return met;
    });
  }

  std::vector<Task::EventFlags> AwaitRuns(size_t count) {
    EXPECT_TRUE(OnThread([&] { return fRuns.size() >= count; }));
    fThread.Stop();
    return fRuns;
  }

  void Start() { fThread.Start("test"); }

  EventThread fThread;
  std::optional<ScriptedTask> fTask;
  std::vector<Task::EventFlags> fRuns;
};

TEST_F(TaskTest, ManySignalsCostOneRun) {
  Task& task = Record([](auto) { return Task::kWait; });
  for (const auto event : {Task::kStartEvent, Task::kReadEvent, Task::kReadEvent}) task.Signal(event);
  Start();
  EXPECT_THAT(AwaitRuns(1), ElementsAre(Task::kStartEvent | Task::kReadEvent));
}

TEST_F(TaskTest, ASignalDuringARunCausesAnotherAfterIt) {
  Record([this](auto events) {
    if (events == Task::kStartEvent) fTask->Signal(Task::kUpdateEvent);
    EXPECT_EQ(fRuns.back(), events);
    return Task::kWait;
  }).Signal(Task::kStartEvent);
  Start();
  EXPECT_THAT(AwaitRuns(2), ElementsAre(Task::kStartEvent, Task::kUpdateEvent));
}

TEST_F(TaskTest, ADelayEndsInAnIdleEvent) {
  const TimePoint start = Now();
  Record([](auto events) {
    return events == Task::kStartEvent ? 50 : Task::kWait;
  }).Signal(Task::kStartEvent);
  Start();
  EXPECT_THAT(AwaitRuns(2), ElementsAre(Task::kStartEvent, Task::kIdleEvent));
  EXPECT_GE(Now() - start, 40ms);
}

TEST_F(TaskTest, ASignalCutsADelayShort) {
  Task& task = Record([](auto) { return kAnHour; });
  task.Signal(Task::kStartEvent);
  Start();
  ASSERT_TRUE(OnThread([this] { return !fRuns.empty(); }));
  task.Signal(Task::kReadEvent);
  EXPECT_THAT(AwaitRuns(2), ElementsAre(Task::kStartEvent, Task::kReadEvent));
}

TEST_F(TaskTest, ATaskDestroyedWhileSignalledDoesNotRun) {
  Record([](auto) { return Task::kWait; }).Signal(Task::kStartEvent);
  fTask.reset();
  Start();
  EXPECT_THAT(AwaitRuns(0), testing::IsEmpty());
}

TEST_F(TaskTest, ATaskThatAlwaysSignalsItselfStarvesNoTimer) {
  FunctionTask busy(fThread, [&] {
    if (fRuns.size() < 2) busy.Wake();
    return TimePoint::max();
  });
  busy.Wake();
  Record([](auto) { return 1; }).Signal(Task::kStartEvent);
  Start();
  EXPECT_EQ(AwaitRuns(2).at(1), Task::kIdleEvent);
}

TEST_F(TaskTest, NoSignalIsLostAmongThreadsWhetherTheLoopPollsOrSleeps) {
  std::atomic<int> sent = 0;
  std::atomic<int> seen = 0;
  Task& task = Record([&](auto) {
    seen = sent.load();
    return Task::kWait;
  });
  fThread.PollWhile([&] { return sent / 500 % 2 == 0; });
  Start();
  const auto send = [&] {
    for (int i = 0; i < 2000; ++i) {
      const int mine = ++sent;
      task.Signal(Task::kUpdateEvent);
      if (i % 20 != 0) continue;
      ASSERT_TRUE(Eventually([&] { return seen >= mine; }));
    }
  };
  { const std::jthread senders[] = {std::jthread(send), std::jthread(send), std::jthread(send)}; }
  EXPECT_TRUE(Eventually([&] { return seen == 6000; }));
  fThread.Stop();
}

TEST(EventThreadTest, DeletesAKilledTaskEvenAfterItHasStopped) {
  const auto heldByTask = std::make_shared<int>();
  {
    EventThread thread;
    Task* task = new ScriptedTask(thread, [heldByTask](auto) { return Task::kDelete; });
    thread.Start("test");
    thread.Stop();
    task->Signal(Task::kKillEvent);
  }
  EXPECT_EQ(heldByTask.use_count(), 1);
}

TEST_F(TaskTest, PostedWorkRunsInOrderAndNeverInsideThePost) {
  std::vector<int> order;
  Start();
  fThread.Invoke([&] {
    for (int i = 1; i <= 3; ++i) fThread.Post([&order, i] { order.push_back(i); });
    fThread.Invoke([&] { order.push_back(0); });
  });
  ASSERT_TRUE(OnThread([&] { return order.size() == 4; }));
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3));
}

TEST_F(TaskTest, TheThreadKnowsItselfAndLeavesSignalsToTheHost) {
  Start();
  EXPECT_FALSE(fThread.IsCurrent());
  fThread.Invoke([this] {
    EXPECT_TRUE(fThread.IsCurrent());
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (const int signal : {SIGPIPE, SIGTERM, SIGHUP}) EXPECT_EQ(sigismember(&blocked, signal), 1);
  });
}

class SocketTest : public TaskTest {
 protected:
  // Sends `bytes` to the port, and gathers what comes back until `enough` bytes or a failure.
  void Exchange(uint16_t port, const std::string& bytes, size_t enough) {
    Task& task = Record([this](auto) { return Pump(); });
    SocketAddress address{.size = sizeof(sockaddr_in)};
    reinterpret_cast<sockaddr_in&>(address.storage) = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    Result<std::unique_ptr<Socket>> socket = Socket::Connect(task, address, nullptr);
    fFailure = socket.GetStatus();
    if (!socket.Ok()) return;
    fSocket = std::move(*socket);
    fSocket->Output() = bytes;
    task.Signal(Task::kStartEvent);
    Start();
    EXPECT_TRUE(OnThread([&] { return fReceived.size() >= enough || !fFailure.Ok(); }));
    fThread.Stop();
  }

  int64_t Pump() {
    if (!fSocket) return Task::kWait;
    std::array<char, 16384> buffer{};
    const Result<std::string_view> read = fSocket->Read(buffer);
    if (read.Ok()) fReceived += *read;
    fFailure = read.Ok() ? fSocket->Flush() : read.GetStatus();
    if (!fFailure.Ok()) fSocket.reset();
    return Task::kWait;
  }

  std::unique_ptr<Socket> fSocket;
  std::string fReceived;
  Status fFailure;
};

TEST_F(SocketTest, CarriesMoreThanTheKernelBuffersInOrder) {
  const TcpServer echo([](const FileDescriptor& peer) {
    for (std::string bytes = Receive(peer); !bytes.empty(); bytes = Receive(peer)) SendAll(peer, bytes);
  });
  std::string bytes;
  for (int i = 0; bytes.size() < 12'000'000; ++i) bytes += std::to_string(i) + std::string(100, ' ');
  Exchange(echo.Port(), bytes, bytes.size());
  EXPECT_TRUE(fReceived == bytes) << fFailure.Message();
}

TEST_F(SocketTest, GivesThePeersLastWordsAndThenAFailure) {
  const TcpServer curt([](const FileDescriptor& peer) { SendAll(peer, "bye"); });
  Exchange(curt.Port(), "", SIZE_MAX);
  EXPECT_EQ(fReceived, "bye");
  EXPECT_THAT(fFailure.Message(), HasSubstr("closed"));
}

TEST_F(SocketTest, NamesARefusedConnection) {
  Exchange(FreePort(), "hello", 1);
  EXPECT_THAT(fFailure.Message(), HasSubstr("refused"));
}

}  // namespace
}  // namespace easy::test
