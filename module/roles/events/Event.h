// An event, and how many of them are packed into one entry of the log. Nothing here touches Redis.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "EasyEvents.h"

namespace easy {

struct Event {
  // These letters are stored.
  enum Type : char {
    kDeviceOnline = 'D',
    kDeviceMoved = 'm',
    kDeviceOffline = 'd',
    kStreamUp = 'S',
    kStreamDown = 's',
    kNodeUp = 'N',
    kNodeDown = 'n',
    kAlertRaised = 'A',
    kAlertCleared = 'a',
    kEventsLost = 'x'
  };

  Type type;
  std::string_view serial;
  int64_t channel = 0;
  std::string_view node;
  std::string_view formerNode;
  std::string_view site;
  std::string_view kind;
};

// Events in a row mostly differ in their serial alone, so the rest is written only when it changes.
class EventPacker {
 public:
  // The results point into `packed`.
  static void Unpack(std::string_view packed, std::vector<Easy_Event>& events);

  void Add(const Event& event, int64_t atMs);
  size_t Size() const { return fPacked.size(); }
  std::string Take();

 private:
  bool IsLikeTheLast(const Event& event, int64_t atMs) const;

  std::string fPacked;
  Event::Type fType{};
  int64_t fAtMs = 0;
  std::string fNode;
  bool fWasPlain = false;  // the last event had only a serial and a node
};

}  // namespace easy
