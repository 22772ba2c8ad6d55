// ingot tune

#include "compiler/files/Diagnostics.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/PrintTimings.h"
#include "tools/ingot/TimedModel.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ingot {
namespace {

struct Outcome {
  /// Each kernel's are together.
  std::vector<runner::Trial> trials;
  Timings before, after;
};

void printOutcome(raw_ostream &os, const Outcome &outcome) {
  if (outcome.trials.empty())
    os << "No kernel has candidates on this device. Only the larger products of the family for "
          "GPUs do.\n";
  StringRef kernel;
  for (const runner::Trial &trial : outcome.trials) {
    if (std::exchange(kernel, trial.kernel.data()) != trial.kernel.data())
      os << kernel << '\n';
    os << formatv("{0,12}  {1}{2}\n", describeSeconds(trial.seconds), trial.candidate.data(),
                  trial.isKept ? "  (kept)" : "");
  }
  os << formatv("\n{0}: median {1} before, {2} after\n", printable(outcome.after.function),
                describeSeconds(outcome.before.median()), describeSeconds(outcome.after.median()));
}

void printOutcomeAsJson(raw_ostream &os, const Outcome &outcome) {
  json::Array trials;
  for (const runner::Trial &trial : outcome.trials)
    trials.push_back(json::Object{{"kernel", trial.kernel.data()},
                                  {"candidate", trial.candidate.data()},
                                  {"seconds", trial.seconds},
                                  {"kept", trial.isKept}});
  os << formatv("{0:2}\n", json::Value(json::Object{{"function", printable(outcome.after.function)},
                                                    {"seconds_before", outcome.before.median()},
                                                    {"seconds_after", outcome.after.median()},
                                                    {"trials", std::move(trials)}}));
}

class Tune {
public:
  explicit Tune(Command command) : model(command, "opencl") {
    command.flag("--json", asJson, "Print one JSON object");
  }

  Error run() {
    if (sys::Process::GetEnv("INGOT_CACHE_DIR") == "")
      return usageError("INGOT_CACHE_DIR is empty, so there is no cache to keep the winners");
    if (Error error = model.start())
      return error;
    Expected<Timings> before = model.time();
    if (!before)
      return before.takeError();
    if (Error error = model.runner->tune().takeError())
      return inFile(model.model.path, std::move(error));
    // The first call tunes, and is never a sample.
    Expected<Timings> after = model.time();
    if (!after)
      return after.takeError();
    auto trials = model.runner->tune();
    if (!trials)
      return trials.takeError();
    (asJson ? printOutcomeAsJson : printOutcome)(outs(), {*trials, *before, *after});
    return Error::success();
  }

private:
  TimedModel model;
  bool asJson = false;
};

} // namespace

void addTuneCommand(Command program) {
  program
      .addCommand("tune", "Time each kernel's candidates on an OpenCL device, and keep the fastest",
                  {"ingot tune libnet.so", "ingot tune libnet.so --batch 37 --device 1",
                   "ingot tune model.pb --feed x=8,224,224,3"})
      .implement<Tune>();
}

} // namespace ingot
