// What a call has a device do, for `ingot launches`.

#ifndef INGOT_CODEGEN_OPENCL_TRAFFIC_H
#define INGOT_CODEGEN_OPENCL_TRAFFIC_H

#include "dialect/Dim.h"

#include <string>
#include <vector>

namespace ingot::opencl {

struct DeviceStep {
  enum Kind : uint8_t { Launch, Copy, Wait };

  Kind kind;
  /// That of a launch's kernel in OpenCL C.
  std::string name;
  /// For a copy, its bytes. A launch of no items is left out.
  Dim items;
  /// The chain is the most terms that one item takes one after another.
  Dim operations, chain;
  std::vector<std::string> nodes;
  /// How many are around it.
  int64_t loops = 0;
};

/// One compiled form of a function. It has the steps of all its branches.
struct FunctionTraffic {
  std::string function;
  /// The rows of a `?` batch that it takes.
  int64_t rows;
  std::vector<DeviceStep> steps;
};

} // namespace ingot::opencl

#endif
