#pragma once

#include <cstddef>

namespace easy {

template <typename T>
class OSQueue;

// A member of T that lets it stand in one OSQueue at a time. It leaves the queue when destroyed.
template <typename T>
class OSQueueElem {
 public:
  explicit OSQueueElem(T* object) : fObject(object) {}
  ~OSQueueElem() { Remove(); }
  OSQueueElem(const OSQueueElem&) = delete;
  OSQueueElem& operator=(const OSQueueElem&) = delete;

  bool IsMemberOfAnyQueue() const { return fQueue != nullptr; }
  bool IsMember(const OSQueue<T>& queue) const { return fQueue == &queue; }

  void Remove() {
    if (fQueue == nullptr) return;
    (fPrevious != nullptr ? fPrevious->fNext : fQueue->fHead) = fNext;
    (fNext != nullptr ? fNext->fPrevious : fQueue->fTail) = fPrevious;
    --fQueue->fLength;
    fQueue = nullptr;
  }

 private:
  friend class OSQueue<T>;

  T* fObject;
  OSQueue<T>* fQueue = nullptr;
  OSQueueElem* fPrevious = nullptr;
  OSQueueElem* fNext = nullptr;
};

// An intrusive FIFO: it owns nothing and never allocates. Its user does any locking.
template <typename T>
class OSQueue {
 public:
  OSQueue() = default;
  ~OSQueue() {
    while (fHead != nullptr) fHead->Remove();
  }
  OSQueue(const OSQueue&) = delete;
  OSQueue& operator=(const OSQueue&) = delete;

  // An element that is here already keeps its place. One that is in another queue moves.
  void EnQueue(OSQueueElem<T>& elem) {
    if (elem.IsMember(*this)) return;
    elem.Remove();
    elem.fQueue = this;
    elem.fPrevious = fTail;
    elem.fNext = nullptr;
    (fTail != nullptr ? fTail->fNext : fHead) = &elem;
    fTail = &elem;
    ++fLength;
  }

  // Both give null when the queue is empty.
  T* GetHead() const { return fHead != nullptr ? fHead->fObject : nullptr; }
  T* DeQueue() {
    T* head = GetHead();
    if (fHead != nullptr) fHead->Remove();
    return head;
  }

  size_t GetLength() const { return fLength; }

 private:
  friend class OSQueueElem<T>;

  OSQueueElem<T>* fHead = nullptr;
  OSQueueElem<T>* fTail = nullptr;
  size_t fLength = 0;
};

}  // namespace easy
