#include "module/redis/Refusal.h"

#include <fmt/core.h>

namespace easy {
namespace {

constexpr size_t kQuotedBytes = 200;

struct Cause {
  std::string_view mark;
  Refusal::Kind kind;
  std::string_view words;
};

constexpr std::string_view kNoPermission =
    "the Redis user lacks a permission; grant those in conf/redis-acl.conf";

constexpr std::string_view kNoCommand =
    "it lacks a command that we use; it must be Redis 6.2 or later, with none renamed";

constexpr std::string_view kWrongType = "the key holds a value of the wrong type; delete that key";

constexpr Cause kCodes[] = {
    {"NOSCRIPT", Refusal::kNoScript, "it does not keep our scripts"},
    {"MOVED", Refusal::kMoved, "the Cluster's members keep redirecting to each other"},
    {"ASK", Refusal::kAsk, "the Cluster's members keep redirecting to each other"},
    {"TRYAGAIN", Refusal::kTryAgain, "the key's slot is being moved"},
    {"LOADING", Refusal::kNotServing, "it is still loading its data"},
    {"BUSY", Refusal::kNotServing, "it is busy with a script; SCRIPT KILL ends one"},
    {"CLUSTERDOWN", Refusal::kNotServing, "the Cluster is down until every slot has a master"},
    {"READONLY", Refusal::kNotMaster, "it is a read-only replica; name the master, or use Sentinel"},
    {"MASTERDOWN", Refusal::kNotMaster, "it is a replica that has lost its master"},
    {"OOM", Refusal::kNeedsFixing, "it is out of memory; raise maxmemory"},
    {"MISCONF", Refusal::kNeedsFixing, "it cannot save to disk, so it refuses writes; see its log"},
    {"NOREPLICAS", Refusal::kNeedsFixing,
     "it has too few replicas to accept writes; see min-replicas-to-write"},
    {"NOAUTH", Refusal::kNeedsFixing, "it wants a password, and none is set"},
    {"WRONGPASS", Refusal::kNeedsFixing, "wrong password or username"},
    {"NOPERM", Refusal::kNeedsFixing, kNoPermission},
    {"DENIED", Refusal::kNeedsFixing, "it is in protected mode; give it a password"},
    {"WRONGTYPE", Refusal::kOther, kWrongType},
};

// These have only the code ERR.
constexpr Cause kPhrases[] = {
    {"user executing the script", Refusal::kCutShort, kNoPermission},
    {"ACL failure", Refusal::kCutShort, kNoPermission},
    {"command called from", Refusal::kCutShort, kNoCommand},
    {"ERR unknown command", Refusal::kNeedsFixing, kNoCommand},
    {"max number of clients", Refusal::kNeedsFixing, "it has too many clients; raise maxclients"},
    {"DB index", Refusal::kNeedsFixing, "it has no such database; use a lower db"},
    {"SELECT is not allowed", Refusal::kNeedsFixing, "a Cluster has only database 0; use that db"},
    {"while the cluster is down", Refusal::kNotServing, "the Cluster is down until every slot has a master"},
};

// Redis 6.2 says "ERR Error running script (...): @user_script:1: -READONLY ...".
std::string_view Unwrap(std::string_view error) {
  const size_t inner =
      error.starts_with("ERR Error running script") ? error.find(" -") : std::string_view::npos;
  return inner == std::string_view::npos ? error : error.substr(inner + 2);
}

Cause Recognise(std::string_view error) {
  for (const Cause& cause : kCodes) {
    if (error.substr(0, error.find(' ')) == cause.mark) return cause;
  }
  for (const Cause& cause : kPhrases) {
    if (error.find(cause.mark) != std::string_view::npos) return cause;
  }
  return {"", Refusal::kOther, "it refused the request"};
}

}  // namespace

// Our own words follow the server's name. What Redis said comes later, and may quote a user's text.
bool Refusal::IsWrongType(const Status& failure) {
  const std::string_view message = failure.Message();
  const size_t name = message.find(": ");
  return name != std::string_view::npos && message.substr(name + 2).starts_with(kWrongType);
}

Refusal::Refusal(std::string_view error) {
  error = Unwrap(error);
  const Cause cause = Recognise(error);
  kind = cause.kind;
  // An unknown command is echoed with its arguments, which for HELLO hold the password.
  if (error.starts_with("ERR unknown command")) error = error.substr(0, error.find(", with args"));
  message = cause.words;
  std::string quoted(error.substr(0, kQuotedBytes));
  for (char& c : quoted) c = c >= ' ' && c <= '~' ? c : '?';
  message += fmt::format(" [{}]", quoted);
}

}  // namespace easy
