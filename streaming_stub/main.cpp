#include <CLI/CLI.hpp>

#include "os/ConfigText.h"

#include "streaming_stub/api/CallCommand.h"
#include "streaming_stub/api/RoleReference.h"
#include "streaming_stub/host/Server.h"
#include "streaming_stub/simulator/SimulateCommand.h"
#include "streaming_stub/video/Video.h"

namespace easy::stub {
namespace {

constexpr int kFailure = 1;
constexpr int kMistake = 2;  // in the command line or the settings

struct Options {
  std::string file;
  std::string role;
  std::string node;
  std::vector<std::string> fields;
  SimulateOptions simulate;
};

int Fail(int exitStatus, std::string_view message) {
  fmt::print(stderr, "{}\n", message);
  return exitStatus;
}

int ExitStatusOf(const Status& failure) {
  return failure.GetCode() == Status::kInvalid ? kMistake : kFailure;
}

int Finish(const Status& status) { return status.Ok() ? 0 : Fail(ExitStatusOf(status), status.Message()); }

void AddDuration(CLI::App& command, const char* name, Milliseconds& value, const char* help) {
  const auto read = [name, &value](const std::string& text) {
    const std::optional<Milliseconds> duration = ParseDuration(text);
    if (!duration || *duration > std::chrono::years(1)) {
      throw CLI::ValidationError(name, "must be a whole number with a unit (ms, s, m or h), up to a year");
    }
    value = *duration;
  };
  command.add_option_function<std::string>(name, read, help)->type_name("DURATION");
}

void DescribeSimulate(CLI::App& command, SimulateOptions& options) {
  FleetOptions& fleet = options.fleet;
  const CLI::Range count(0, 1'000'000);
  const CLI::Option* cameras =
      command.add_option("--cameras", fleet.cameras, "Named cam1, cam2...; 10 if there are no NVRs")
          ->check(count);
  command.add_option("--nvrs", fleet.nvrs, "Named nvr1, nvr2...")->check(count);
  command.add_option("--channels", fleet.channels, "Of each NVR; 4")->check(CLI::Range(0, 16384));
  command.add_option("--prefix", fleet.prefix, "Goes before each name, to tell fleets apart");
  AddDuration(command, "--heartbeat", fleet.heartbeat, "Between heartbeats; 30s. 0s is flat out");
  command.add_option("--churn", fleet.churn, "Devices a second that drop out and reconnect")
      ->check(CLI::Range(0.0, 1e6));
  command.add_option("--snapshot", options.snapshotFile, "A JPEG to send in place of every sixth heartbeat")
      ->type_name("FILE");
  command.add_option("--server", options.server, "The device link; the one in the settings")
      ->type_name("HOST:PORT");
  command.add_option("--secret", fleet.secret, "What the devices send as Token; the one in the settings");
  AddDuration(command, "--duration", options.duration, "When to stop; at Ctrl-C");
  command.callback([cameras, &fleet] {
    if (cameras->empty() && fleet.nvrs == 0) fleet.cameras = 10;
  });
}

void Describe(CLI::App& app, Options& options) {
  app.set_version_flag("--version", "streaming_stub " EASY_STUB_VERSION);
  app.require_subcommand(0, 1);
  const auto add = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("-c,--config", options.file, "The settings; without it, the defaults")
        ->type_name("FILE")
        ->check([](const std::string& file) { return file.empty() ? "the name is empty" : ""; });
    return command;
  };
  add("serve", "Serve in the foreground; SIGHUP reloads, SIGTERM and SIGINT stop");
  add("check", "Check the settings, the module's included, without connecting")->get_option("-c")->required();
  CLI::App* call = add("call", "Call a role on a running server, or list the roles");
  call->add_option("role", options.role, "Such as ListDevices")->type_name("ROLE");
  call->add_option("fields", options.fields, "Such as serial=gate; write a list as JSON, or as @FILE")
      ->type_name("FIELD=VALUE");
  app.add_subcommand("roles", "Print every role with its fields and limits, as Markdown");
  add("node-config", "Print the whole MediaMTX configuration for one of media_nodes")
      ->add_option("name", options.node, "The media node's name")
      ->type_name("NAME")
      ->required();
  DescribeSimulate(*add("simulate", "Connect simulated cameras and NVRs to a running server"),
                   options.simulate);
}

int Call(const Module& module, const Settings& settings, const Options& options) {
  if (options.role.empty()) {
    fmt::print("{}", ListRoles(module));
    return 0;
  }
  const Result<std::string> result = CallServer(module, settings, options.role, options.fields);
  if (result.Ok()) fmt::print("{}\n", *result);
  return Finish(result.GetStatus());
}

int PrintNodeConfig(const Settings& settings, const Options& options) {
  const Result<std::string> text = NodeConfiguration(settings, options.node);
  if (text.Ok()) fmt::print("{}", *text);
  return Finish(text.GetStatus());
}

// Whoever reads the log as JSON gets the reason for a failed start as JSON too.
int Serve(Module& module, const Settings& settings) {
  ConfigureLog(settings.log);
  const Result<ModulePrefs> prefs = module.CheckPrefs(settings);
  const Status status = prefs.Ok() ? Server(settings, module).Serve(*prefs) : prefs.GetStatus();
  if (status.Ok() || !settings.log.isJson) return Finish(status);
  LogLine(LogLevel::kError, status.Message());
  return ExitStatusOf(status);
}

int Run(const std::string& command, const Options& options) {
  StartLog();
  const Result<Settings> settings = Settings::Load(options.file);
  if (!settings.Ok()) return Fail(kMistake, settings.GetStatus().Message());
  if (command == "simulate") return Finish(Simulate(*settings, options.simulate));
  if (command == "node-config") return PrintNodeConfig(*settings, options);
  const Result<std::unique_ptr<Module>> loaded = Module::Load();
  if (!loaded.Ok()) return Finish(loaded.GetStatus());
  Module& module = **loaded;
  if (command == "call") return Call(module, *settings, options);
  if (command == "serve") return Serve(module, *settings);
  if (command == "roles") {
    fmt::print("{}", RoleReference(module));
    return 0;
  }

  const Result<ModulePrefs> prefs = module.CheckPrefs(*settings);
  if (!prefs.Ok()) return Fail(kMistake, prefs.GetStatus().Message());
  fmt::print("{} is good\n", options.file);
  return 0;
}

int Main(int count, char** arguments) {
  CLI::App app("Keeps a camera platform's devices and streams in Redis, through EasyRedisModule.",
               "streaming_stub");
  Options options;
  Describe(app, options);
  try {
    app.parse(count, arguments);
    if (app.get_subcommands().empty()) return Fail(kMistake, app.help());
    return Run(app.get_subcommands().front()->get_name(), options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMistake;
  } catch (const std::exception& error) {
    return Fail(kFailure, error.what());
  }
}

}  // namespace
}  // namespace easy::stub

int main(int count, char** arguments) { return easy::stub::Main(count, arguments); }
