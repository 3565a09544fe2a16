#include <fmt/core.h>

#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr int64_t kLongestHoldMs = int64_t{24} * 3600 * 1000;

template <typename Struct>
constexpr Field kLockField = EASY_FIELD(Struct, lock, "The lock's name").Name();
template <typename Struct>
constexpr Field kOwnerField =
    EASY_FIELD(Struct, owner, "Names the caller; no two may share a name").Printable(128).Required();
template <typename Struct>
constexpr Field kTtlField =
    EASY_FIELD(Struct, ttl_ms, "How long to hold it from now").Range(1, kLongestHoldMs).Required();
constexpr Field kFenceField =
    EASY_FIELD(Easy_HeldLock_Params, fence, "What AcquireLock gave").Range(1, int64_t{1} << 53).Required();

constexpr Easy_Field kLockFields[] = {EASY_FIELD(Easy_Lock, acquired, "Whether the caller holds it"),
                                      EASY_FIELD(Easy_Lock, owner, "Who holds it"),
                                      EASY_FIELD(Easy_Lock, fence, "Higher for each new hold"),
                                      EASY_FIELD(Easy_Lock, ttl_ms, "How long the hold has left")};

template <typename Params>
class LockCall : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

  static std::string KeyOf(const Features& features, const Params& params) {
    return features.keys.Of(Keys::kLock, View(params.lock));
  }

 protected:
  void EndAsLost() {
    this->End({Status::kSuperseded,
               fmt::format("that hold on {} has ended; stop the work, or acquire the lock again",
                           View(this->GetParams().lock))});
  }
};

class AcquireLock final : public LockCall<Easy_AcquireLock_Params> {
 public:
  using LockCall::LockCall;
  static constexpr Easy_Field kParams[] = {kLockField<Params>, kOwnerField<Params>, kTtlField<Params>};

  void Run() override {
    const Params& hold = GetParams();
    fFeatures.locks.Acquire(
        {View(hold.lock), View(hold.owner), 0, Milliseconds(hold.ttl_ms)}, Deadline(),
        [this](const Result<Easy_Lock>& lock) { lock.Ok() ? Finish(*lock) : End(lock.GetStatus()); });
  }
};

class RenewLock final : public LockCall<Easy_HeldLock_Params> {
 public:
  using LockCall::LockCall;
  static constexpr Easy_Field kParams[] = {kLockField<Params>, kOwnerField<Params>, kFenceField,
                                           kTtlField<Params>};

  void Run() override {
    const Params& hold = GetParams();
    fFeatures.locks.Renew({View(hold.lock), View(hold.owner), hold.fence, Milliseconds(hold.ttl_ms)},
                          Deadline(), [this](const Result<Easy_Lock>& lock) {
                            if (!lock.Ok()) return End(lock.GetStatus());
                            lock->acquired ? Finish(*lock) : EndAsLost();
                          });
  }
};

class ReleaseLock final : public LockCall<Easy_HeldLock_Params> {
 public:
  using LockCall::LockCall;
  static constexpr Easy_Field kParams[] = {kLockField<Params>, kOwnerField<Params>, kFenceField};

  void Run() override {
    const Params& hold = GetParams();
    fFeatures.locks.Release({View(hold.lock), View(hold.owner), hold.fence}, Deadline(),
                            [this](const Result<Easy_Lock>& lock) {
                              lock.Ok() && !lock->acquired ? EndAsLost() : End(lock.GetStatus());
                            });
  }
};

class GetLock final : public LockCall<Easy_AcquireLock_Params> {
 public:
  using LockCall::LockCall;
  static constexpr Easy_Field kParams[] = {kLockField<Params>};

  void Run() override {
    fFeatures.locks.Read(View(GetParams().lock), Deadline(), [this](const Result<Easy_Lock>& lock) {
      if (!lock.Ok()) return End(lock.GetStatus());
      if (lock->ttl_ms > 0) return Finish(*lock);
      End({Status::kNotFound, fmt::format("nobody holds the lock {}", View(GetParams().lock))});
    });
  }
};

}  // namespace

constinit const Role kAcquireLockRole = MakeRole<AcquireLock>(
    {.code = Easy_AcquireLock_Role,
     .name = "AcquireLock",
     .help = "Takes a lock that is free, extends the caller's own, or tells who holds it.",
     .params = ShapeOf<Easy_AcquireLock_Params>(AcquireLock::kParams),
     .result = ShapeOf<Easy_Lock>(kLockFields)});

constinit const Role kRenewLockRole =
    MakeRole<RenewLock>({.code = Easy_RenewLock_Role,
                         .name = "RenewLock",
                         .help = "Extends a hold on a lock, unless it has ended.",
                         .params = ShapeOf<Easy_HeldLock_Params>(RenewLock::kParams),
                         .result = ShapeOf<Easy_Lock>(kLockFields)});

constinit const Role kReleaseLockRole =
    MakeRole<ReleaseLock>({.code = Easy_ReleaseLock_Role,
                           .name = "ReleaseLock",
                           .help = "Ends a hold on a lock, and never a later one.",
                           .params = ShapeOf<Easy_HeldLock_Params>(ReleaseLock::kParams)});

constinit const Role kGetLockRole =
    MakeRole<GetLock>({.code = Easy_GetLock_Role,
                       .name = "GetLock",
                       .help = "Tells who holds a lock.",
                       .read_only = true,
                       .params = ShapeOf<Easy_AcquireLock_Params>(GetLock::kParams),
                       .result = {sizeof(Easy_Lock), kLockFields + 1, std::size(kLockFields) - 1}});

}  // namespace easy
