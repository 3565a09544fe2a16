#include "module/roles/locks/Locks.h"

#include "LuaScripts.h"

namespace easy {

Locks::Locks(Services& services) : fServices(services), fScript({lua::clock, lua::hold_lock}) {}

void Locks::Send(std::string_view action, const Hold& hold, TimePoint deadline, Done done) {
  const std::string key = fServices.keys.Of(Keys::kLock, hold.lock);
  fServices.router.Send(fScript, key, Args::Of(1, key, action, hold.owner, hold.fence, hold.ttl.count()),
                        deadline, [done = std::move(done)](const Result<Reply>& result) {
                          if (!result.Ok()) return done(result.GetStatus());
                          const Reply lock = *result;
                          done(Easy_Lock{sizeof(Easy_Lock), lock[0].Integer() == 1, Text(lock[1].Text()),
                                         lock[2].Integer(), lock[3].Integer()});
                        });
}

}  // namespace easy
