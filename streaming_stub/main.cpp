#include <CLI/CLI.hpp>

#include "streaming_stub/api/CallCommand.h"
#include "streaming_stub/host/Server.h"

namespace easy::stub {
namespace {

constexpr int kFailure = 1;
constexpr int kMistake = 2;  // in the command line or the settings

struct Options {
  std::string file;
  std::string role;
  std::vector<std::string> fields;
};

int Fail(int exitStatus, std::string_view message) {
  fmt::print(stderr, "{}\n", message);
  return exitStatus;
}

int Finish(const Status& status) {
  if (status.Ok()) return 0;
  return Fail(status.GetCode() == Status::kInvalid ? kMistake : kFailure, status.Message());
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
  call->add_option("fields", options.fields, "Such as serial=gate; write a list as JSON")
      ->type_name("FIELD=VALUE");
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

int Run(const std::string& command, const Options& options) {
  StartLog();
  const Result<Settings> settings = Settings::Load(options.file);
  if (!settings.Ok()) return Fail(kMistake, settings.GetStatus().Message());
  const Result<std::unique_ptr<Module>> loaded = Module::Load();
  if (!loaded.Ok()) return Finish(loaded.GetStatus());
  Module& module = **loaded;
  if (command == "call") return Call(module, *settings, options);

  const Result<ModulePrefs> prefs = module.CheckPrefs(*settings);
  if (!prefs.Ok()) return Fail(kMistake, prefs.GetStatus().Message());
  if (command == "serve") return Finish(Server(*settings, module).Serve(*prefs));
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
