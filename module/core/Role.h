#pragma once

#include <memory>
#include <string>

#include "module/core/Call.h"

namespace easy {

struct Features;  // what the roles work with, which the core only hands on

// A role's description, and its code in a form that the dispatcher can run.
struct Role {
  static constexpr size_t kMaxParamsBytes = 256;

  Easy_RoleInfo info;     // without a name, it is for the host alone and is not listed
  bool isVital = false;   // never refused for load
  bool isCounted = true;  // in the call statistics
  std::string (*key)(const Features&, const void* params) = nullptr;
  bool (*recall)(Features&, const void* params, std::string_view key, uint64_t hash,
                 const Responder&) = nullptr;
  std::unique_ptr<Call> (*make)(Features&) = nullptr;
};

// The base of a role's class, which holds only its own logic in Run(), and may add:
//   static std::string KeyOf(const Features&, const Params&), to keep order with other calls for that key;
//   static bool Recall(Features&, const Params&, key, hash, const Responder&), to answer from memory on
//     the caller's thread. It is asked only while no write to the key is pending;
//   static constexpr bool kIsVital, and kIsCounted. A role without a name is never counted.
template <typename ParamsStruct>
class RoleCall : public Call {
 public:
  using Params = ParamsStruct;

  explicit RoleCall(Features& features) : fFeatures(features) {}

 protected:
  const Params& GetParams() const { return *static_cast<const Params*>(RawParams()); }

  Features& fFeatures;
};

struct NoParams {};

template <typename Class>
constexpr Role MakeRole(const Easy_RoleInfo& info) {
  using Params = typename Class::Params;
  static_assert(sizeof(Params) <= Role::kMaxParamsBytes);
  Role role{.info = info};
  if constexpr (requires { Class::kIsVital; }) role.isVital = Class::kIsVital;
  role.isCounted = info.name != nullptr;
  if constexpr (requires { Class::kIsCounted; }) role.isCounted = Class::kIsCounted;
  role.make = [](Features& features) -> std::unique_ptr<Call> { return std::make_unique<Class>(features); };
  if constexpr (requires { &Class::KeyOf; }) {
    role.key = [](const Features& features, const void* params) {
      return Class::KeyOf(features, *static_cast<const Params*>(params));
    };
  }
  if constexpr (requires { &Class::Recall; }) {
    role.recall = [](Features& features, const void* params, std::string_view key, uint64_t hash,
                     const Responder& responder) {
      return Class::Recall(features, *static_cast<const Params*>(params), key, hash, responder);
    };
  }
  return role;
}

}  // namespace easy
