#include "tools/ingot/Commands.h"

#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Signals.h"

int main(int argc, char **argv) {
  llvm::setBugReportMsg("This is a fault in ingot. Please report it, with the model.\n");
  llvm::sys::PrintStackTraceOnErrorSignal(argv[0]);
  llvm::EnablePrettyStackTrace();
  return ingot::runProgram(argc, argv, [](ingot::Command program) {
    ingot::addCompileCommand(program);
    ingot::addRunCommand(program);
    ingot::addBenchCommand(program);
    ingot::addOpsCommand(program);
    ingot::addTrainCommand(program);
    ingot::addEvaluateCommand(program);
    ingot::addInspectCommand(program);
    ingot::addExportCommand(program);
    ingot::addDevicesCommand(program);
    ingot::addLaunchesCommand(program);
    ingot::addTuneCommand(program);
  });
}
