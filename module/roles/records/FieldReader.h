#pragma once

#include "module/redis/Router.h"

namespace easy {

// Reads the same fields of hashes whose time to live is not wanted. That takes no script, which would cost
// Redis twice as much even in a batch. Event thread only.
class FieldReader {
 public:
  FieldReader(Router& router, Args fields) : fRouter(router), fFields(std::move(fields)) {}

  // The reply has the values, which read as nil when the key is missing or of another type.
  template <typename Done>
  void Read(std::string_view key, TimePoint deadline, Done done) const {
    Args command;
    command.Reserve(32 + key.size() + fFields.Bytes().size());
    command.Add("HMGET", key, fFields);
    fRouter.Send(key, std::move(command), deadline, [done = std::move(done)](const Result<Reply>& values) {
      Refusal::IsWrongType(values.GetStatus()) ? done(Reply()) : done(values);
    });
  }

 private:
  Router& fRouter;
  const Args fFields;
};

}  // namespace easy
