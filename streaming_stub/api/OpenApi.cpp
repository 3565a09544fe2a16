#include "streaming_stub/api/OpenApi.h"

#include <nlohmann/json.hpp>

#include "EasyViews.h"
#include "streaming_stub/api/Failure.h"
#include "streaming_stub/api/RoleJson.h"

namespace easy::stub {
namespace {

constexpr std::string_view kSkeleton = R"({
  "openapi": "3.0.3",
  "info": {"title": "streaming_stub"},
  "security": [{"token": []}],
  "components": {
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    "schemas": {"Failure": {"type": "object", "required": ["error"], "properties": {"error": {
      "type": "object", "required": ["code", "message"],
      "properties": {"code": {"type": "string"}, "message": {"type": "string"}}}}}}},
  "paths": {
    "/sites/{site}/cameras": {"get": {"operationId": "sitePage", "parameters": [
      {"name": "site", "in": "path", "required": true, "schema": {"type": "string"}},
      {"name": "refresh", "in": "query", "schema": {"type": "boolean"}}], "responses": {
      "200": {"description": "The site's cameras with their state, from the page cache."},
      "404": {"$ref": "#/components/responses/404"}}}},
    "/hls/{serial}/{channel}/index.m3u8": {"get": {"operationId": "hls", "security": [], "parameters": [
      {"name": "serial", "in": "path", "required": true, "schema": {"type": "string"}},
      {"name": "channel", "in": "path", "required": true, "schema": {"type": "integer"}},
      {"name": "token", "in": "query", "required": true, "schema": {"type": "string"}}], "responses": {
      "302": {"description": "To the camera's media node."},
      "default": {"description": "Why the viewer cannot watch, as plain text."}}}},
    "/metrics": {"get": {"operationId": "metrics", "responses": {
      "200": {"description": "For Prometheus.", "content": {"text/plain": {"schema": {"type": "string"}}}}}}},
    "/openapi.json": {"get": {"operationId": "openapi", "responses": {
      "200": {"description": "This document."}}}},
    "/healthz": {"get": {"operationId": "healthz", "security": [], "responses": {
      "200": {"description": "The process serves."}}}},
    "/readyz": {"get": {"operationId": "readyz", "security": [], "responses": {
      "200": {"description": "Redis is within reach and takes writes."},
      "503": {"description": "It does not; the message says why."}}}}}
})";

Json Content(const Json& schema) {
  Json content;
  content["application/json"]["schema"] = schema;
  return content;
}

Json ShapeSchema(const Easy_Shape& shape, bool isInput);

void AddLimits(Json& schema, const Easy_Field& field) {
  if (field.type == Easy_TextField) {
    schema["minLength"] = IsRequired(field) ? field.min : 0;
    schema["maxLength"] = field.max;
  } else if (field.type == Easy_IntegerField) {
    schema["minimum"] = field.min;
    schema["maximum"] = field.max;
    if (!IsRequired(field) && field.fallback >= field.min) schema["default"] = field.fallback;
  } else if (field.type == Easy_ListField) {
    schema["maxItems"] = field.max;
  } else if (!IsRequired(field)) {
    schema["default"] = field.fallback != 0;
  }
}

Json FieldSchema(const Easy_Field& field, bool isInput) {
  constexpr std::array kTypes{"object", "string", "integer", "boolean", "array"};
  Json schema;
  schema["type"] = kTypes[field.type < kTypes.size() ? field.type : 0];
  schema["description"] = field.help;
  if (field.type == Easy_IntegerField) schema["format"] = "int64";
  if (field.type == Easy_ListField) schema["items"] = ShapeSchema(*field.item, isInput);
  if (isInput) AddLimits(schema, field);
  return schema;
}

Json ShapeSchema(const Easy_Shape& shape, bool isInput) {
  if (IsPlain(shape)) return FieldSchema(*shape.fields, isInput);
  Json schema;
  schema["type"] = "object";
  if (isInput) schema["additionalProperties"] = false;
  for (const Easy_Field& field : Fields(shape)) {
    schema["properties"][field.name] = FieldSchema(field, isInput);
    if (isInput ? IsRequired(field) : (field.flags & Easy_Occasional) == 0)
      schema["required"].push_back(field.name);
  }
  return schema;
}

Json Operation(const Easy_RoleInfo& role, const std::string& id) {
  Json operation;
  operation["operationId"] = id;
  operation["summary"] = role.help;
  Json& responses = operation["responses"];
  responses["200"]["description"] = "Success.";
  responses["200"]["content"] = Content(ShapeSchema(role.result, false));
  for (const Failure& failure : kFailures) {
    const std::string status = std::to_string(failure.status);
    responses[status]["$ref"] = "#/components/responses/" + status;
  }
  return operation;
}

Json PathItem(const Easy_RoleInfo& role) {
  Json item;
  Json& post = item["post"] = Operation(role, role.name);
  post["requestBody"]["content"] = Content(ShapeSchema(role.params, true));
  post["requestBody"]["required"] = std::ranges::any_of(Fields(role.params), IsRequired);
  if (!role.read_only) return item;
  Json& get = item["get"] = Operation(role, fmt::format("{}ByQuery", role.name));
  for (const Easy_Field& field : Fields(role.params)) {
    Json& parameter = get["parameters"].emplace_back();
    parameter["name"] = field.name;
    parameter["in"] = "query";
    parameter["required"] = IsRequired(field);
    if (field.type == Easy_ListField) {
      parameter["content"] = Content(FieldSchema(field, true));
    } else {
      parameter["schema"] = FieldSchema(field, true);
    }
  }
  return item;
}

}  // namespace

std::string DescribeApi(const Module& module) {
  Json api = *ParseJson(kSkeleton);
  api["info"]["version"] = module.Version();
  for (const Easy_RoleInfo* role : module.Roles())
    api["paths"][fmt::format("/v1/{}", role->name)] = PathItem(*role);
  Json schema;
  schema["$ref"] = "#/components/schemas/Failure";
  for (const Failure& failure : kFailures) {
    Json& response = api["components"]["responses"][std::to_string(failure.status)];
    response["content"] = Content(schema);
    response["description"] =
        fmt::format("{}`{}`: {}\n\n", response.value("description", ""), failure.code, failure.meaning);
  }
  return DumpJson(api, 1) + '\n';
}

}  // namespace easy::stub
