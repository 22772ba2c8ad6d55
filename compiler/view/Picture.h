// The selected part of a model as boxes, arrows and groups, with its calls inlined.

#ifndef INGOT_COMPILER_VIEW_PICTURE_H
#define INGOT_COMPILER_VIEW_PICTURE_H

#include "compiler/view/Analysis.h"

namespace ingot {

struct Picture {
  /// `Repeats` stands for blocks that are like the one before them.
  enum class Role : uint8_t { Op, Input, Output, Constant, Variable, Unsupported, Repeats };

  struct Box {
    std::string name, op;
    Role role = Role::Op;
    /// Of the first output.
    PartialType type;
    /// The value of a constant with few elements.
    std::string value;
    /// The name that a feed or a fetch was selected by, such as a signature's key.
    std::string key;
  };
  struct Arrow {
    size_t from, to;
    PartialType type;
    bool isControl = false;
  };
  struct Group {
    std::string title;
    std::vector<size_t> boxes;
    std::vector<Group> groups;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
  /// Every box is in it or in one of the groups below it.
  Group root;
  /// The groups are kernels, not name scopes.
  bool isByKernel = false;
};

/// The names of the nodes that each kernel computes.
using KernelNodes = std::vector<std::vector<std::string>>;

/// Groups the boxes by `kernels` if given, and else by name scope. `analysis` must have been
/// traced.
Picture makePicture(const Analysis &analysis, const std::optional<KernelNodes> &kernels);

/// If there are many boxes, gives one to each layer, and one to all the repeats of a block.
Picture foldIfLarge(Picture picture);

/// Every node of the picture, with its facts as data.
void writeGraphML(llvm::raw_ostream &os, const Picture &picture);
/// For looking at: constants and variables become lines in the boxes that use them.
void writeDot(llvm::raw_ostream &os, const Picture &picture);

/// Text from a model as the content of an XML element or attribute.
std::string escapeXml(llvm::StringRef text);

} // namespace ingot

#endif
