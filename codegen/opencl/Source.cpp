#include "codegen/opencl/Source.h"

#include "dialect/Location.h"
#include "dialect/Ops.h"
#include "kernels/Signature.h"
#include "kernels/opencl/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Support/IndentedOstream.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace ingot::opencl {
namespace {

constexpr const char *kCheck =
    R"(kernel void check(const global uchar *condition, ulong condition_at,
                  global uint *failure, ulong failure_at, ulong number) {
  if (!failure[failure_at] && !condition[condition_at])
    failure[failure_at] = number;
}
)";

constexpr const char *kGuardedCopy =
    R"(kernel void guarded_copy(const global uchar *source, ulong source_at,
                         global uchar *target, ulong target_at,
                         const global uint *failure, ulong failure_at, ulong bytes) {
  size_t i = get_global_id(0);
  if (i < bytes && !failure[failure_at])
    target[target_at + i] = source[source_at + i];
}
)";

int64_t integerOf(Operation *op, StringRef name) {
  auto attribute = op->getAttrOfType<IntegerAttr>(name);
  return attribute ? attribute.getInt() : 0;
}

unsigned indexBitsOf(func::FuncOp function) {
  auto type = function->getAttrOfType<TypeAttr>(kIndexTypeAttr);
  return type ? type.getValue().getIntOrFloatBitWidth() : 64;
}

/// A CPU's kernel takes a range of tasks. Each becomes a work-item, in a group of its own.
bool takesTasks(func::FuncOp function) { return function.getArgumentTypes().back().isIndex(); }

/// Writes the statements of one kernel.
class KernelPrinter {
public:
  KernelPrinter(func::FuncOp function, Helpers &helpers, llvm::raw_ostream &output)
      : function(function), expressions(indexBitsOf(function), helpers), os(output) {}

  LogicalResult print(const Source::Kernel &kernel, size_t inputs, bool isGuarded) {
    printNodes();
    os << "kernel ";
    if (kernel.groupSize != 0)
      os << "__attribute__((reqd_work_group_size(" << kernel.groupSize << ", 1, 1)))\n";
    os << "void " << kernel.name;
    printParameters(inputs, isGuarded);
    os << " {\n";
    os.indent();
    if (isGuarded)
      os << "if (failure[failure_at])\n  return;\n";
    for (Value buffer : buffers())
      os << formatv("{0} += {0}_at;\n", text(buffer));
    if (takesTasks(function)) {
      ValueRange range = function.getArguments().take_back(2);
      declare(range[0], "get_global_id(0)");
      declare(range[1], text(range[0]) + " + 1");
    }
    printBlock(function.front());
    os.unindent() << "}\n";
    return failure(hasFailed);
  }

private:
  ValueRange buffers() { return function.getArguments().drop_back(takesTasks(function) ? 2 : 0); }
  std::string text(Value value) const { return expressions.textOf(value); }

  /// Only plain characters, as a name could otherwise end the comment or extend it.
  void printNodes() {
    llvm::SetVector<StringRef> names;
    for (const NodeOrigin &node : originsOf(function.getLoc()))
      names.insert(node.name);
    for (StringRef name : names) {
      os << "// ";
      for (char c : name)
        os << (llvm::isAlnum(c) || StringRef("/.:-").contains(c) ? c : '_');
      os << "\n";
    }
  }

  void printParameters(size_t inputs, bool isGuarded) {
    SmallVector<std::string> parameters;
    for (auto [index, buffer] : llvm::enumerate(buffers())) {
      bool isInput = index < inputs,
           isAlone = function.getArgAttr(index, "llvm.noalias") != nullptr;
      expressions.define(buffer, isInput ? formatv("in{0}", index).str()
                                         : formatv("out{0}", index - inputs).str());
      parameters.push_back(formatv("{0}global {1} *{2}{3}, ulong {3}_at", isInput ? "const " : "",
                                   expressions.type(buffer.getType()), isAlone ? "restrict " : "",
                                   text(buffer)));
      updatesInPlace |= !isAlone;
    }
    if (isGuarded)
      parameters.emplace_back("const global uint *failure, ulong failure_at");
    os << "(\n    " << llvm::join(parameters, ",\n    ") << ")";
  }

  std::string freshName(Type type) {
    return formatv("{0}{1}",
                   type.isIndex()          ? "i"
                   : isa<MemRefType>(type) ? "memory"
                                           : "v",
                   names++);
  }

  /// A variable, which is returned. An empty `initial` leaves it unset.
  std::string declare(Type type, const std::string &initial) {
    std::string name = freshName(type);
    os << expressions.type(type) << " " << name << (initial.empty() ? "" : " = ") << initial
       << ";\n";
    return name;
  }
  void declare(Value value, const std::string &initial) {
    expressions.define(value, declare(value.getType(), initial));
  }

  void rename(ValueRange values, ValueRange others) {
    for (auto [value, other] : llvm::zip_equal(values, others))
      expressions.define(value, text(other));
  }

  /// Sets all of `variables` at once.
  void assign(ValueRange variables, ValueRange values) {
    auto sources = llvm::map_to_vector(values, [&](Value value) {
      return isa<BlockArgument>(value) ? declare(value.getType(), text(value)) : text(value);
    });
    for (auto [variable, source] : llvm::zip_equal(variables, sources))
      os << text(variable) << " = " << source << ";\n";
  }

  /// The rest of a compound statement, which leaves the block's results in `variables`.
  void printBody(Block &block, ValueRange variables) {
    os.indent();
    printBlock(block);
    assign(variables, block.getTerminator()->getOperands());
    os.unindent() << "}";
  }

  void print(scf::ForOp loop) {
    for (auto [result, initial] : llvm::zip_equal(loop.getResults(), loop.getInitArgs()))
      declare(result, text(initial));
    rename(loop.getRegionIterArgs(), loop.getResults());
    Value counter = loop.getInductionVar();
    expressions.define(counter, freshName(counter.getType()));
    os << formatv("for ({0} {1} = {2}; {1} < {3}; {1} += {4}) {{\n",
                  expressions.type(counter.getType()), text(counter), text(loop.getLowerBound()),
                  text(loop.getUpperBound()), text(loop.getStep()));
    printBody(*loop.getBody(), loop.getResults());
    os << "\n";
  }

  /// A kernel's loops forward their values unchanged from the test to the body.
  void print(scf::WhileOp loop) {
    for (auto [result, initial] : llvm::zip_equal(loop.getResults(), loop.getInits()))
      declare(result, text(initial));
    rename(loop.getBeforeArguments(), loop.getResults());
    rename(loop.getAfterArguments(), loop.getResults());
    os << "while (true) {\n";
    os.indent();
    printBlock(*loop.getBeforeBody());
    os << "if (!" << text(loop.getConditionOp().getCondition()) << ")\n  break;\n";
    os.unindent();
    printBody(*loop.getAfterBody(), loop.getResults());
    os << "\n";
  }

  void print(scf::IfOp branch) {
    for (Value result : branch.getResults())
      declare(result, "");
    os << "if (" << text(branch.getCondition()) << ") {\n";
    printBody(*branch.thenBlock(), branch.getResults());
    if (Block *otherwise = branch.elseBlock()) {
      os << " else {\n";
      printBody(*otherwise, branch.getResults());
    }
    os << "\n";
  }

  void print(memref::AllocaOp scratch) {
    MemRefType type = scratch.getType();
    expressions.define(scratch, freshName(type));
    os << formatv("{0} {1} {2}[{3}] __attribute__((aligned({4})));\n", addressSpaceOf(scratch),
                  expressions.type(type), text(scratch), type.getNumElements(),
                  scratch.getAlignment().value_or(sizeof(double)));
  }

  /// Constants and the terms of positions read better where they are used.
  static bool isInlined(Value value) {
    Operation *op = value.getDefiningOp();
    return isa<arith::ConstantOp>(op) || (isa<arith::AddIOp, arith::MulIOp>(op) &&
                                          value.getType().isIndex() && value.hasOneUse());
  }

  void printPlain(Operation *op) {
    if (op->getName().getStringRef() == "gpu.barrier") {
      os << "barrier(CLK_LOCAL_MEM_FENCE" << (updatesInPlace ? " | CLK_GLOBAL_MEM_FENCE" : "")
         << ");\n";
      return;
    }
    std::optional<std::string> expression = expressions.print(op);
    if (!expression) {
      function.emitError("needs ") << op->getName() << ", which has no form in OpenCL C";
      hasFailed = true;
      for (Value result : op->getResults())
        expressions.define(result, "");
    } else if (op->getNumResults() == 0) {
      os << *expression << ";\n";
    } else if (isInlined(op->getResult(0))) {
      expressions.define(op->getResult(0), *expression);
    } else {
      declare(op->getResult(0), *expression);
    }
  }

  void printBlock(Block &block) {
    for (Operation &op : block.without_terminator())
      llvm::TypeSwitch<Operation *>(&op)
          .Case<scf::ForOp, scf::WhileOp, scf::IfOp, memref::AllocaOp>(
              [&](auto compound) { print(compound); })
          .Default([&](Operation *plain) { printPlain(plain); });
  }

  func::FuncOp function;
  Expressions expressions;
  raw_indented_ostream os;
  int names = 0;
  bool updatesInPlace = false, hasFailed = false;
};

} // namespace

LogicalResult Source::add(func::FuncOp function, const std::string &name, size_t inputs,
                          bool isGuarded) {
  auto isDouble = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
  usesDoubles |= llvm::any_of(function.getArgumentTypes(), isDouble);
  int64_t local = 0;
  function.walk([&](Operation *op) {
    usesDoubles |= llvm::any_of(op->getResultTypes(), isDouble);
    if (auto scratch = dyn_cast<memref::AllocaOp>(op);
        scratch && addressSpaceOf(scratch) == "local")
      local +=
          static_cast<int64_t>(llvm::alignTo(bytesOf(scratch).value(), *scratch.getAlignment()));
  });
  localBytes = std::max(localBytes, local);

  kernels.push_back({name, fromSizeAttr(function->getAttr(kTasksAttr)),
                     takesTasks(function) ? 1 : integerOf(function, kGroupSizeAttr)});
  llvm::raw_string_ostream os(definitions);
  os << "\n";
  return KernelPrinter(function, helpers, os).print(kernels.back(), inputs, isGuarded);
}

void Source::addCheck() {
  helpers.insert(kCheck);
  kernels.push_back({"check"});
}

void Source::addGuardedCopy(const Dim &bytes) {
  // The device picks a size for the groups that divides the count, so it must have good divisors.
  constexpr int64_t kRoundItems = 64;
  helpers.insert(kGuardedCopy);
  kernels.push_back({"guarded_copy", ceilDiv(bytes, kRoundItems) * kRoundItems});
}

std::string Source::text() const {
  std::string text = "#pragma OPENCL FP_CONTRACT ON\n";
  if (usesDoubles)
    text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const std::string &helper : helpers)
    text += "\n" + helper;
  return text + definitions;
}

} // namespace ingot::opencl
