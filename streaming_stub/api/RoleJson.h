// A role's parameters from JSON and its result as JSON, by its description alone.
#pragma once

#include <forward_list>
#include <span>
#include <vector>

#include "EasyPlugin.h"
#include "os/Url.h"
#include "streaming_stub/api/Json.h"

namespace easy::stub {

inline std::span<const Easy_Field> Fields(const Easy_Shape& shape) {
  return {shape.fields, shape.field_count};
}

inline bool IsRequired(const Easy_Field& field) { return (field.flags & Easy_Required) != 0; }

// A role's parameter struct. Its texts point into the JSON that it was read from.
class RoleParams {
 public:
  // Judges names, types and the ranges of numbers; the module judges the rest.
  static Result<RoleParams> Read(const Easy_Shape& shape, const Json& object);

  const void* Get() const { return fRoot; }

 private:
  char* Allocate(size_t size);
  Status Fill(char* target, const Easy_Shape& shape, const Json& object);
  Status FillField(char* target, const Easy_Field& field, const Json& value);
  Status FillList(char* target, const Easy_Field& field, const Json& items);

  std::forward_list<std::vector<char>> fBlocks;
  char* fRoot = nullptr;
};

// Gives each text of a query or a command line the type of its field. A list is written as JSON.
Result<Json> TypeTexts(const Easy_Shape& shape, const NamedTexts& texts);

// As text, with no tree between, since the module's thread waits for it. `result` is null for a role that
// gives nothing.
std::string ResultToJson(const Easy_Shape& shape, const void* result);

}  // namespace easy::stub
