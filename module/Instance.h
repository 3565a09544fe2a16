#pragma once

#include <atomic>
#include <memory>

#include "EasyRedisModule.h"
#include "module/core/Responder.h"
#include "os/OSMutex.h"
#include "task/EventThread.h"

namespace easy {

struct Features;
struct PrefsReport;

// One instance of the module: its thread, and its life from Initialize to Shutdown. For any thread.
class Instance {
 public:
  explicit Instance(const Easy_Host& host);
  ~Instance();

  void Dispatch(QTSS_Role code, const void* params, const Responder& responder) {
    DispatchFor({}, code, params, responder);
  }
  void DispatchFor(Easy_Text client, QTSS_Role code, const void* params, const Responder& responder);
  // Returns once the responder has been called.
  void CallAndWait(QTSS_Role code, const void* params, const Responder& responder);

 private:
  Features* Running(const Responder& responder) const;
  void RunLifecycle(QTSS_Role code, const void* params, const Responder& responder);
  Status Initialize(const void* params, PrefsReport& report);
  Status RereadPrefs(const void* params, PrefsReport& report);
  void Shutdown();
  void AwaitOnThread(Milliseconds limit, const std::function<bool()>& isDone);

  const Easy_Host fHost;
  OSMutex fLifecycleMutex;
  bool fIsShutDown = false;
  std::string fHostsRedisUrl;
  FileDescriptor fStateLock;
  EventThread fThread;
  std::unique_ptr<Features> fFeatures;  // stays until the instance goes, as callers may be in it
  std::atomic<Features*> fPublished = nullptr;
  std::atomic<int> fBlockedCallers = 0;
  std::atomic<int> fSpinCredit = -1;  // spins that may still fail; below zero, calls until the next trial
};

}  // namespace easy
