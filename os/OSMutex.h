#pragma once

#include <mutex>

namespace easy {

// Not recursive, and never held across a callback.
class OSMutex {
 public:
  void Lock() { fMutex.lock(); }
  void Unlock() { fMutex.unlock(); }
  bool TryLock() { return fMutex.try_lock(); }

 private:
  std::mutex fMutex;
};

// Holds a mutex to the end of the scope.
class OSMutexLocker {
 public:
  explicit OSMutexLocker(OSMutex& mutex) : fMutex(mutex) { fMutex.Lock(); }
  ~OSMutexLocker() { fMutex.Unlock(); }
  OSMutexLocker(const OSMutexLocker&) = delete;
  OSMutexLocker& operator=(const OSMutexLocker&) = delete;

 private:
  OSMutex& fMutex;
};

}  // namespace easy
