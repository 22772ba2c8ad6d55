#include "tools/ingot/CommandLine.h"

#include "tools/ingot/Terminal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

#include <CLI/CLI.hpp>

namespace ingot {
namespace {

enum ExitStatus : uint8_t { kSuccess, kFailure, kWrongUsage };

/// Wide enough for the longest flag and its value.
constexpr size_t kHelpColumn = 32;

int reportWrongUsage(const CLI::App &program, const std::string &message) {
  std::vector<CLI::App *> commands = program.get_subcommands();
  printError(makeError(message));
  llvm::errs() << "note: see 'ingot " << (commands.empty() ? "" : commands[0]->get_name() + " ")
               << "--help'\n";
  return kWrongUsage;
}

int reportUnknownCommand(const CLI::App &program, const std::string &word) {
  std::vector<std::string> names;
  for (const CLI::App *command : program.get_subcommands(nullptr))
    names.push_back(command->get_name());
  return reportWrongUsage(program, "there is no command '" + word + "'; the commands are " +
                                       llvm::join(names, ", "));
}

/// A write that failed, as to a full disk, must not pass for a result.
llvm::Error flushStandardOutput() {
  llvm::outs().flush();
  std::error_code problem = llvm::outs().error();
  llvm::outs().clear_error();
  return problem ? makeError("cannot write to standard output: " + problem.message())
                 : llvm::Error::success();
}

} // namespace

Flag Flag::required() { return Flag(option->required()); }

Flag Flag::oneOf(const std::vector<std::string> &choices) {
  return Flag(option->check(CLI::IsMember(choices).description("")));
}

Flag Flag::within(int64_t least, int64_t most) {
  return Flag(option->check(CLI::Range(least, most).description("")));
}

Flag Flag::needs(Flag other) { return Flag(option->needs(other.option)); }

Flag Flag::excludes(Flag other) { return Flag(option->excludes(other.option)); }

Flag Flag::hidden() { return Flag(option->group("")); }

Command Command::addCommand(const std::string &name, const std::string &summary,
                            const std::vector<std::string> &examples) {
  CLI::App *command = app->add_subcommand(name, summary);
  command->footer(examples.empty() ? "" : "Examples:\n  " + llvm::join(examples, "\n  "));
  return Command(command);
}

Command Command::group(const std::string &heading) const {
  Command same = *this;
  same.heading = heading;
  return same;
}

template <typename T>
Flag Command::option(const std::string &names, const std::string &metavar, T &value,
                     const std::string &help) {
  // Without extra arguments, a flag that may be repeated leaves the model's path alone.
  CLI::Option *option = app->add_option(names, value, help)->allow_extra_args(false);
  option->group(heading)->option_text(metavar.empty() ? " " : metavar);
  return Flag(option);
}

template Flag Command::option(const std::string &, const std::string &, std::string &,
                              const std::string &);
template Flag Command::option(const std::string &, const std::string &, int64_t &,
                              const std::string &);
template Flag Command::option(const std::string &, const std::string &, double &,
                              const std::string &);
template Flag Command::option(const std::string &, const std::string &, std::optional<double> &,
                              const std::string &);
template Flag Command::option(const std::string &, const std::string &, std::vector<std::string> &,
                              const std::string &);

Flag Command::flag(const std::string &names, bool &value, const std::string &help) {
  return Flag(app->add_flag(names, value, help)->group(heading));
}

std::vector<std::string> Command::flagsGiven() const {
  std::vector<std::string> names;
  for (const CLI::Option *option : app->parse_order())
    names.push_back(option->get_name());
  return names;
}

void Command::onRun(std::function<llvm::Error()> action) {
  app->callback([action = std::move(action)] {
    llvm::Error error = action();
    error = llvm::joinErrors(std::move(error), flushStandardOutput());
    if (error.isA<UsageError>())
      throw CLI::ValidationError(llvm::toString(std::move(error)));
    if (error) {
      printError(std::move(error));
      throw CLI::RuntimeError(kFailure);
    }
  });
}

int runProgram(int argc, char **argv, void (*addCommands)(Command program)) {
  CLI::App program("Compiles ONNX, TensorFlow and TFLite models to a C header and a library.",
                   "ingot");
  program.set_version_flag("--version", "ingot " INGOT_VERSION " (LLVM " LLVM_VERSION_STRING ")");
  program.get_formatter()->column_width(kHelpColumn);
  program.require_subcommand(0, 1);
  program.footer("'ingot COMMAND --help' lists a command's flags, with examples.");
  addCommands(Command(&program));

  std::vector<std::string> words, mlirFlags;
  for (llvm::StringRef word : llvm::ArrayRef(argv, argc).drop_front())
    (word.starts_with("--mlir-") ? mlirFlags : words).push_back(word.str());
  if (!parseMlirFlags(mlirFlags))
    return kWrongUsage;

  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
  try {
    std::ranges::reverse(words); // CLI11 takes them from the back.
    program.parse(words);
  } catch (const CLI::Success &request) {
    return program.exit(request);
  } catch (const CLI::RuntimeError &) {
    return kFailure;
  } catch (const CLI::ParseError &error) {
    if (program.get_subcommands().empty() && argc > 1 && argv[1][0] != '-')
      return reportUnknownCommand(program, argv[1]);
    return reportWrongUsage(program, error.what());
  } catch (const std::bad_alloc &) {
    printError(makeError("out of memory"));
    return kFailure;
  }
  if (!program.get_subcommands().empty())
    return kSuccess;
  llvm::errs() << program.help();
  return kWrongUsage;
}

} // namespace ingot
