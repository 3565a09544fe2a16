#pragma once

#include <algorithm>
#include <array>

#include "EasyPlugin.h"
#include "EasyViews.h"
#include "os/Status.h"

namespace easy {

// The ABI's error for each Status::Code, in the order of those.
inline constexpr std::array<QTSS_Error, Status::kFailed + 1> kErrors = {
    QTSS_NoErr,       QTSS_BadArgument,   QTSS_NotEnoughSpace, QTSS_ValueNotFound,  Easy_Superseded,
    Easy_NoMediaNode, Easy_DeviceRefused, QTSS_NotConnected,   Easy_OutcomeUnknown, QTSS_RequestFailed};

inline Status::Code CodeOf(QTSS_Error error) {
  return static_cast<Status::Code>(std::find(kErrors.begin(), kErrors.end() - 1, error) - kErrors.begin());
}

// Gives a call's outcome to the host.
struct Responder {
  Easy_Completion done = nullptr;
  void* context = nullptr;
  mutable QTSS_Error failedWith = QTSS_NoErr;

  void Succeed(const void* result = nullptr) const { Respond({.result = result}); }
  void Fail(QTSS_Error error, std::string_view message) const {
    failedWith = error;
    Respond({error, Text(message)});
  }
  void Fail(const Status& failure) const { Fail(kErrors[failure.GetCode()], failure.Message()); }

 private:
  void Respond(const Easy_Outcome& outcome) const {
    if (done != nullptr) done(context, &outcome);
  }
};

}  // namespace easy
