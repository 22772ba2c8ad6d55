// The program's commands and their flags. CLI11 parses them, behind this header because its own
// takes longer to compile than all the commands together.

#ifndef INGOT_TOOLS_INGOT_COMMANDLINE_H
#define INGOT_TOOLS_INGOT_COMMANDLINE_H

#include "llvm/Support/Error.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace ingot {

class Flag {
public:
  explicit Flag(CLI::Option *option) : option(option) {}

  Flag required();
  Flag oneOf(const std::vector<std::string> &choices);
  Flag within(int64_t least, int64_t most);
  Flag needs(Flag other);
  Flag excludes(Flag other);
  /// The flag still works, but `--help` leaves it out.
  Flag hidden();

private:
  CLI::Option *option;
};

class Command {
public:
  explicit Command(CLI::App *app) : app(app) {}

  /// Each of `examples` is a line of `--help`.
  Command addCommand(const std::string &name, const std::string &summary,
                     const std::vector<std::string> &examples);

  /// The same command, with flags that `--help` lists under `heading`.
  Command group(const std::string &heading) const;

  /// `names` is like "-o,--output", or a word in capitals for a positional argument. `metavar`
  /// stands for the value in `--help`. T is `std::string`, `int64_t`, `double`,
  /// `std::optional<double>`, or `std::vector<std::string>` for a flag that may be repeated. What
  /// `value` holds is the default.
  template <typename T>
  Flag option(const std::string &names, const std::string &metavar, T &value,
              const std::string &help);
  Flag flag(const std::string &names, bool &value, const std::string &help);

  /// The name of each flag that was given, such as "--feed", as often and in the order that it was.
  std::vector<std::string> flagsGiven() const;

  /// Makes `Action` the command: its constructor takes this object and declares the flags, and its
  /// `llvm::Error run()` does the work.
  template <typename Action>
  void implement() {
    onRun([action = std::make_shared<Action>(*this)] { return action->run(); });
  }

private:
  void onRun(std::function<llvm::Error()> action);

  CLI::App *app;
  std::string heading = "Options";
};

/// Parses the command line, runs the command that it names, and returns the exit status. That is 2
/// for a `UsageError`.
int runProgram(int argc, char **argv, void (*addCommands)(Command program));

} // namespace ingot

#endif
