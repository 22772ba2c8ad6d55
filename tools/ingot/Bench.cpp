// ingot bench

#include "tools/ingot/Commands.h"
#include "tools/ingot/PrintTimings.h"
#include "tools/ingot/TimedModel.h"

namespace ingot {
namespace {

class Bench {
public:
  explicit Bench(Command command) : model(command, "cpu") {
    command.flag("--profile", model.compiling.options.profile,
                 "Also time each kernel and each copy");
    command.flag("--json", asJson, "Print one JSON object");
  }

  llvm::Error run() {
    if (llvm::Error error = model.start())
      return error;
    llvm::Expected<Timings> timings = model.time();
    if (!timings)
      return timings.takeError();
    (asJson ? printJson : printTable)(llvm::outs(), *timings);
    return llvm::Error::success();
  }

private:
  TimedModel model;
  bool asJson = false;
};

} // namespace

void addBenchCommand(Command program) {
  program
      .addCommand("bench", "Time the compiled code, on random data where no input is given",
                  {"ingot bench model.pb --feed x=1,224,224,3 --threads 4",
                   "ingot bench model.pb --profile", "ingot bench libnet.so --at length=12",
                   "ingot bench train.pbtxt --init init --step train --json"})
      .implement<Bench>();
}

} // namespace ingot
