#include "module/core/Dispatcher.h"

#include <fmt/core.h>

#include "module/core/Params.h"
#include "os/Waiter.h"

namespace easy {
namespace {

constexpr std::string_view kShutDown = "the module has been shut down";

// A callback that dispatches the next call would recurse for as long as memory answers, so past this depth
// the call is queued. The depth is a fact of the thread's stack, not of an instance.
constexpr int kMaxRecallDepth = 16;
thread_local int gRecallDepth = 0;

struct Nesting {
  Nesting() { ++gRecallDepth; }
  ~Nesting() { --gRecallDepth; }
};

}  // namespace

void Call::End(const Status& status) {
  if (status.Ok()) {
    fResponder.Succeed();
  } else {
    fResponder.Fail(status);
  }
  Retire();
}

void Call::Fail(QTSS_Error error, std::string_view message) {
  fResponder.Fail(error, message);
  Retire();
}

std::span<std::byte> Call::Keep(std::string_view key, uint64_t keyHash, size_t paramsBytes) {
  const size_t bytes = paramsBytes + key.size();
  if (bytes > fRoom.size()) fSpill = std::make_unique_for_overwrite<std::byte[]>(bytes);
  std::byte* room = fSpill ? fSpill.get() : fRoom.data();
  char* keyRoom = reinterpret_cast<char*>(room + paramsBytes);
  fKey = {keyRoom, key.copy(keyRoom, key.size())};
  fKeyHash = keyHash;
  return {room, paramsBytes};
}

void Call::Retire() { fDispatcher->Retire(*this); }

Dispatcher::Dispatcher(EventThread& thread, Features& features, const Settings& settings)
    : fFeatures(features), fRunner(thread, [this] { return RunCalls(); }) {
  Reconfigure(settings);
}

// A call that ends here is timed only if it has a client to show for it.
bool Dispatcher::DispatchCounted(const Role& role, size_t place, Easy_Text client, const void* params,
                                 const Responder& responder, Waiter* waiter) {
  if (!role.isCounted) return Dispatch(role, params, responder, waiter);
  const bool isLogged = fCallLog.IsEnabled();
  CallMeter& meter = fMeters[place];
  if (!isLogged || client.data == nullptr || client.size == 0) {
    if (Take(role, params, responder, waiter, &meter, {})) return true;
    if (responder.failedWith == QTSS_NoErr) {
      fCallLog.CountHit(place, isLogged);
      return false;
    }
    Record(role.info.name, {}, Now(), true, false);
  } else {
    // The callback may end the life of the host's copy.
    std::string kept(View(client).substr(0, CallLog::kMaxClientBytes));
    const TimePoint arrival = Now();
    if (Take(role, params, responder, waiter, &meter, kept)) return true;
    const bool failed = responder.failedWith != QTSS_NoErr;
    Record(role.info.name, std::move(kept), arrival, failed, !failed);
  }
  responder.failedWith == QTSS_NoErr ? fCallLog.CountHit(place, false)
                                     : meter.CountRefusal(responder.failedWith);
  return false;
}

TimePoint::duration Dispatcher::Record(const char* role, std::string client, TimePoint arrival, bool failed,
                                       bool cached) {
  const TimePoint now = Now();
  const auto duration = std::chrono::duration_cast<std::chrono::microseconds>(now - arrival);
  if (fCallLog.IsEnabled()) fCallLog.Record(role, {now, duration, failed, cached, std::move(client)});
  return now - arrival;
}

bool Dispatcher::Take(const Role& role, const void* params, const Responder& responder, Waiter* waiter,
                      CallMeter* meter, std::string_view client) {
  if (fClosed.load(std::memory_order_relaxed)) {
    responder.Fail(QTSS_OutOfState, kShutDown);
    return false;
  }
  const Easy_Shape& shape = role.info.params;
  alignas(std::max_align_t) std::byte whole[Role::kMaxParamsBytes];
  Status status = Widen(shape.struct_size > 0 ? params : nullptr, whole, shape.struct_size);
  if (status.Ok()) status = Validate(shape, whole);
  if (status.Ok()) {
    const std::string key = role.key != nullptr ? role.key(fFeatures, whole) : std::string();
    const uint64_t hash = Hash(key);
    if (role.recall != nullptr && WritesTo(hash).load(std::memory_order_acquire) == 0 &&
        gRecallDepth < kMaxRecallDepth) {
      const Nesting nesting;
      if (role.recall(fFeatures, whole, key, hash, responder)) return false;
    }

    std::unique_ptr<Call> call = role.make(fFeatures);
    CopyParams(shape, whole, call->Keep(key, hash, WholeSize(shape, whole)));
    call->fWrites = !role.info.read_only && !key.empty();
    call->fResponder = responder;
    call->fWaiter = waiter;
    call->fRoleName = role.info.name;
    call->fMeter = meter;
    if (!client.empty()) call->fClient = client;
    status = Admit(role, std::move(call));
    if (status.Ok()) return true;
  }
  if (fClosed) {
    responder.Fail(QTSS_OutOfState, kShutDown);
  } else {
    responder.Fail(status);
  }
  return false;
}

Status Dispatcher::Admit(const Role& role, std::unique_ptr<Call> call) {
  call->fDispatcher = this;
  call->fIsHosts = true;
  call->fDeadline = call->fArrival + fTimeout.load(std::memory_order_relaxed);
  {
    const OSMutexLocker locker(fMutex);
    if (fClosed) return {Status::kNotSent, std::string(kShutDown)};
    if (const int64_t most = fMaxPending; fPending >= most && !role.isVital) {
      return {
          Status::kNotSent,
          fmt::format("{} calls are waiting for Redis already (pool.max_pending); try again later", most)};
    }
    fInbox.push_back(call.get());
    if (call->fWrites) ++WritesTo(call->fKeyHash);
    ++fPending;
    std::ignore = call.release();
    if (fInbox.size() > 1) return {};  // whoever came first wakes the runner
  }
  fRunner.Wake();
  return {};
}

void Dispatcher::Close() {
  const OSMutexLocker locker(fMutex);
  fClosed = true;
}

void Dispatcher::Start(std::unique_ptr<Call> call, std::string_view key) {
  Call& started = *call.release();
  started.fDispatcher = this;
  started.fWrites = true;
  started.Keep(key, Hash(key));
  started.fDeadline = started.fArrival + fTimeout.load(std::memory_order_relaxed);
  if (fOrder.Enter(started)) fReady.EnQueue(started.fElem);
  fRunner.Wake();
}

void Dispatcher::Reconfigure(const Settings& settings) {
  fTimeout = settings.redis.timeout;
  fMaxPending = settings.maxPending;
  fCallLog.Configure(settings.statistics.enabled, settings.statistics.slowCall);
}

TimePoint Dispatcher::RunCalls() {
  {
    const OSMutexLocker locker(fMutex);
    fTaken.swap(fInbox);
  }
  for (Call* call : fTaken) {
    if (fOrder.Enter(*call)) fReady.EnQueue(call->fElem);
  }
  fTaken.clear();
  while (Call* call = fReady.DeQueue()) call->Run();
  return TimePoint::max();
}

// The callback has run by now, so no answer from memory can come ahead of it.
void Dispatcher::Retire(Call& call) {
  const std::unique_ptr<Call> owned(&call);
  fOrder.Leave(call, fReady);
  if (fReady.GetLength() > 0) fRunner.Wake();
  if (!call.fIsHosts) return;
  if (call.fMeter != nullptr) {
    const QTSS_Error error = call.fResponder.failedWith;
    const TimePoint::duration took =
        Record(call.fRoleName, std::move(call.fClient), call.fArrival, error != QTSS_NoErr, call.fIsCacheHit);
    call.fMeter->Count(error, call.fIsCacheHit, took);
  }
  if (call.fWrites) --WritesTo(call.fKeyHash);
  --fPending;
  if (call.fWaiter != nullptr) call.fWaiter->Release();
}

}  // namespace easy
