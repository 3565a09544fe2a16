#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace easy {

// Success, or a kind of failure with a message that names the thing, the cause and the remedy.
class [[nodiscard]] Status {
 public:
  enum Code : uint8_t {
    kOk,
    kInvalid,         // bad input
    kTooLarge,        // input past a limit
    kNotFound,        // no such thing
    kSuperseded,      // a newer owner
    kExhausted,       // nothing left to give
    kRefused,         // by the device
    kNotSent,         // certainly had no effect
    kOutcomeUnknown,  // may have had its effect
    kFailed,          // refused by Redis or the system
  };

  Status() = default;
  Status(Code code, std::string message) : fCode(code), fMessage(std::move(message)) {}

  bool Ok() const { return fCode == kOk; }
  Code GetCode() const { return fCode; }
  const std::string& Message() const { return fMessage; }

 private:
  Code fCode = kOk;
  std::string fMessage;
};

// A value, or the failure that stands in its place.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : fValue(std::move(value)) {}
  Result(Status failure) : fStatus(std::move(failure)) {}

  bool Ok() const { return fValue.has_value(); }
  const Status& GetStatus() const { return fStatus; }

  T& operator*() { return *fValue; }
  const T& operator*() const { return *fValue; }
  T* operator->() { return &*fValue; }
  const T* operator->() const { return &*fValue; }

 private:
  std::optional<T> fValue;
  Status fStatus;
};

}  // namespace easy
