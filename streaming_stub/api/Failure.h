#pragma once

#include <array>
#include <string_view>

#include "EasyPlugin.h"

namespace easy::stub {

// One way in which the API says no.
struct Failure {
  QTSS_Error error;  // QTSS_NoErr for those that are the host's alone
  int status;
  std::string_view code;
  std::string_view meaning;
};

constexpr Failure kBadInput{QTSS_BadArgument, 400, "bad_argument", "Bad input; nothing changed."};
constexpr Failure kUnauthorized{QTSS_NoErr, 401, "unauthorized", "The token is missing or wrong."};
constexpr Failure kNoSuchThing{QTSS_ValueNotFound, 404, "not_found", "No such device, node, role or path."};
constexpr Failure kWrongMethod{QTSS_NoErr, 405, "method_not_allowed", "The path does not take this method."};
constexpr Failure kTooLarge{QTSS_NotEnoughSpace, 413, "too_large",
                            "Input past a size limit; nothing changed."};
constexpr Failure kTooMany{QTSS_NoErr, 429, "too_many_requests", "A rate limit is used up; see Retry-After."};
constexpr Failure kNotSent{QTSS_NotConnected, 503, "not_sent",
                           "Redis is out of reach, or too many calls wait."};
constexpr Failure kRefused{QTSS_RequestFailed, 503, "refused",
                           "The request was refused; the message says why."};
constexpr Failure kNotReady{QTSS_NoErr, 503, "not_ready", "From /readyz: Redis does not serve."};

constexpr std::array kFailures{
    kBadInput,
    kUnauthorized,
    kNoSuchThing,
    kWrongMethod,
    Failure{Easy_Superseded, 409, "superseded", "The record has a newer owner, or this owner said goodbye."},
    kTooLarge,
    kTooMany,
    kNotSent,
    kRefused,
    kNotReady,
    Failure{Easy_NoMediaNode, 503, "no_media_node", "Every media node is dead, draining or full."},
    Failure{Easy_DeviceRefused, 502, "device_refused", "The device answered a command with an error."},
    Failure{QTSS_OutOfState, 503, "stopping", "The server is stopping."},
    Failure{Easy_OutcomeUnknown, 504, "outcome_unknown", "No reply came in time; it may have taken effect."},
};

constexpr const Failure& FailureOf(QTSS_Error error) {
  for (const Failure& failure : kFailures) {
    if (failure.error == error) return failure;
  }
  return kRefused;
}

}  // namespace easy::stub
