// One of each struct that generated code fills in. The compiler takes the layouts from here, so
// they follow the target. Nothing uses these, and no library keeps them.

#include "runtime/opencl/plan.h"
#include "runtime/program.h"

ingot_tensor layoutOfTensor;
ingot_function layoutOfFunction;
ingot_interface layoutOfInterface;
ingot_size layoutOfSize;
ingot_shape layoutOfShape;
ingot_sizes layoutOfSizes;
struct Room layoutOfRoom;
struct Signature layoutOfSignature;
struct Slot layoutOfSlot;
struct Program layoutOfProgram;
struct StageEntry layoutOfStageEntry;
struct VariantEntry layoutOfVariantEntry;
struct KernelEntry layoutOfKernelEntry;
struct Family layoutOfFamily;
struct Plan layoutOfPlan;
