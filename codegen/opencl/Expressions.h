// Writes the ops of a kernel that have no regions as OpenCL C.

#ifndef INGOT_CODEGEN_OPENCL_EXPRESSIONS_H
#define INGOT_CODEGEN_OPENCL_EXPRESSIONS_H

#include "codegen/opencl/Syntax.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"

#include <set>

namespace ingot::opencl {

/// The definitions of the functions and macros that kernels use. None uses another.
using Helpers = std::set<std::string>;

class Expressions : public Syntax {
public:
  Expressions(unsigned indexBits, Helpers &helpers) : Syntax(indexBits), helpers(helpers) {}

  /// Says what stands for `value`: a variable's name, or an expression.
  void define(mlir::Value value, std::string text) { texts[value] = std::move(text); }
  std::string textOf(mlir::Value value) const { return texts.at(value); }

  /// The value of an op with one result, or the statement of an op with none, without its
  /// semicolon. Nothing if OpenCL C has no form for it.
  std::optional<std::string> print(mlir::Operation *op);

private:
  /// In parentheses, unless it binds tighter than any operator.
  std::string operand(mlir::Value value) const;
  std::string asSigned(mlir::Value value) const;
  std::string asUnsigned(mlir::Value value) const;
  /// Gives integers the sign of `result`.
  std::string asResult(const std::string &integers, mlir::Type result) const;
  /// OpenCL wants the lanes of a mask as wide as those that it is about.
  std::string resizeMask(const std::string &mask, mlir::Type from, mlir::Type to) const;

  std::optional<std::string> arithmetic(mlir::Operation *op) const;
  std::optional<std::string> comparison(mlir::Operation *op) const;
  std::optional<std::string> dot(mlir::Operation *op);
  std::optional<std::string> conversion(mlir::Operation *op);
  std::optional<std::string> lanes(mlir::Operation *op) const;
  std::optional<std::string> memory(mlir::Operation *op);

  std::string convertHalves(mlir::Value value, mlir::Type result);
  std::string maskedLoad(mlir::Value memref, mlir::Value index, mlir::Value offsets,
                         mlir::Value mask, mlir::Type result);
  std::string load(mlir::Value memref, const std::string &index, int64_t count) const;

  Helpers &helpers;
  llvm::DenseMap<mlir::Value, std::string> texts;
};

} // namespace ingot::opencl

#endif
