#pragma once

#include "EasyPlugin.h"
#include "EasyViews.h"
#include "os/Status.h"

namespace easy {

// Gives a call's outcome to the host.
struct Responder {
  Easy_Completion done = nullptr;
  void* context = nullptr;

  void Succeed(const void* result = nullptr) const { Respond({.result = result}); }
  void Fail(QTSS_Error error, std::string_view message) const { Respond({error, Text(message)}); }
  void Fail(const Status& failure) const { Fail(ErrorOf(failure.GetCode()), failure.Message()); }

 private:
  void Respond(const Easy_Outcome& outcome) const {
    if (done != nullptr) done(context, &outcome);
  }

  static constexpr QTSS_Error ErrorOf(Status::Code code) {
    switch (code) {
      case Status::kInvalid:
        return QTSS_BadArgument;
      case Status::kTooLarge:
        return QTSS_NotEnoughSpace;
      case Status::kNotFound:
        return QTSS_ValueNotFound;
      case Status::kSuperseded:
        return Easy_Superseded;
      case Status::kExhausted:
        return Easy_NoMediaNode;
      case Status::kRefused:
        return Easy_DeviceRefused;
      case Status::kNotSent:
        return QTSS_NotConnected;
      case Status::kOutcomeUnknown:
        return Easy_OutcomeUnknown;
      default:
        return QTSS_RequestFailed;
    }
  }
};

}  // namespace easy
