// Each function adds one command to the program, from a file of the command's name.

#ifndef INGOT_TOOLS_INGOT_COMMANDS_H
#define INGOT_TOOLS_INGOT_COMMANDS_H

#include "tools/ingot/CommandLine.h"

namespace ingot {

void addCompileCommand(Command program);
void addRunCommand(Command program);
void addBenchCommand(Command program);
void addLaunchesCommand(Command program);
void addTuneCommand(Command program);
void addOpsCommand(Command program);
void addTrainCommand(Command program);
void addEvaluateCommand(Command program);
void addInspectCommand(Command program);
void addExportCommand(Command program);
void addDevicesCommand(Command program);

} // namespace ingot

#endif
