#include "streaming_stub/device_link/RoleCall.h"

#include "EasyViews.h"
#include "streaming_stub/api/RoleJson.h"

namespace easy::stub {

void CallRole(const Module& module, std::string_view role, const Json& params,
              std::function<void(RoleAnswer)> done, EventThread* thread) {
  const Result<const Easy_RoleInfo*> info = module.FindRole(role);
  const Result<RoleParams> read = info.Ok() ? RoleParams::Read((*info)->params, params) : info.GetStatus();
  if (!read.Ok()) return done({QTSS_BadArgument, read.GetStatus().Message()});
  module.Dispatch(
      (*info)->code, read->Get(),
      [&shape = (*info)->result, done = std::move(done), thread](const Easy_Outcome& outcome) mutable {
        auto deliver = [done = std::move(done), error = outcome.error,
                        message = std::string(View(outcome.message)),
                        text = ResultToJson(shape, outcome.result)] {
          done({error, message, std::move(*ParseJson(text))});
        };
        thread == nullptr || thread->IsCurrent() ? deliver() : thread->Post(std::move(deliver));
      });
}

}  // namespace easy::stub
