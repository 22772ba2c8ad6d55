#include "codegen/opencl/Printer.h"

#include "dialect/Location.h"
#include "dialect/Ops.h"
#include "kernels/Signature.h"
#include "kernels/opencl/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Support/IndentedOstream.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using llvm::formatv;

namespace ingot::opencl {
namespace {

/// A CPU's kernel takes a range of tasks. Each becomes a work-item, in a group of its own.
bool takesTasks(func::FuncOp function) { return function.getArgumentTypes().back().isIndex(); }

/// Writes the statements of one kernel.
class KernelPrinter {
public:
  KernelPrinter(func::FuncOp function, const KernelOperands &operands, StageSource &stage,
                Helpers &helpers, llvm::raw_ostream &output)
      : function(function), operands(operands), stage(stage),
        expressions(indexBitsOf(function), helpers), os(output) {
    ValueRange arguments = function.getArguments();
    buffers = arguments.take_front(operands.inputs);
    arguments = arguments.drop_front(operands.inputs);
    if (operands.hasSizeTable)
      sizeTable = arguments.front();
    llvm::append_range(buffers, arguments.slice(sizeTable ? 1 : 0, operands.outputs));
  }

  LogicalResult print() {
    measure();
    printNodes();
    os << "kernel ";
    if (stage.groupSize != 0)
      os << "__attribute__((reqd_work_group_size(" << stage.groupSize << ", 1, 1)))\n";
    os << "void " << stage.name;
    printParameters();
    os << " {\n";
    os.indent();
    if (operands.isGuarded)
      os << "if (failure[failure_at])\n  return;\n";
    for (Value buffer : buffers)
      if (!buffer.use_empty())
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
  std::string text(Value value) const { return expressions.textOf(value); }

  /// The entry of the size table that `op` loads, if it does.
  std::optional<int64_t> sizeLoadedBy(Operation *op) const {
    auto load = dyn_cast<memref::LoadOp>(op);
    return load && load.getMemRef() == sizeTable ? getConstantIntValue(load.getIndices().front())
                                                 : std::nullopt;
  }
  static int64_t offsetOf(memref::ViewOp view) { return *getConstantIntValue(view.getByteShift()); }

  /// Finds what the stage needs of a launch and of a device.
  void measure() {
    auto isDouble = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
    stage.usesDoubles = llvm::any_of(function.getArgumentTypes(), isDouble);
    function.walk([&](Operation *op) {
      stage.usesDoubles |= llvm::any_of(op->getResultTypes(), isDouble);
      if (std::optional<int64_t> entry = sizeLoadedBy(op))
        stage.sizes.push_back(*entry);
      if (auto view = dyn_cast<memref::ViewOp>(op))
        stage.workspaceBytes =
            std::max(stage.workspaceBytes, offsetOf(view) + bytesOf(view).value());
      if (auto scratch = dyn_cast<memref::AllocaOp>(op);
          scratch && addressSpaceOf(scratch) == "local")
        stage.localBytes +=
            llvm::alignTo<int64_t>(bytesOf(scratch).value(), *scratch.getAlignment());
    });
    for (Value output : llvm::drop_begin(buffers, operands.inputs))
      stage.readsOutput.push_back(llvm::any_of(
          output.getUsers(), [&](Operation *user) { return user->getNumResults() != 0; }));
  }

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

  void printParameters() {
    SmallVector<std::string> parameters;
    for (auto [index, buffer] : llvm::enumerate(buffers)) {
      bool isInput = index < operands.inputs;
      bool isAlone = function.getArgAttr(cast<BlockArgument>(buffer).getArgNumber(),
                                         "llvm.noalias") != nullptr;
      expressions.define(buffer, isInput ? formatv("in{0}", index).str()
                                         : formatv("out{0}", index - operands.inputs).str());
      parameters.push_back(formatv("{0}global {1} *{2}{3}, ulong {3}_at", isInput ? "const " : "",
                                   expressions.type(buffer.getType()), isAlone ? "restrict " : "",
                                   text(buffer)));
      updatesInPlace |= !isAlone;
    }
    if (operands.isGuarded)
      parameters.emplace_back("const global uint *failure, ulong failure_at");
    if (stage.workspaceBytes != 0)
      parameters.emplace_back("global uchar *restrict workspace");
    for (uint64_t entry : stage.sizes)
      parameters.push_back(formatv("ulong size{0}", entry));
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

  void print(memref::ViewOp view) {
    expressions.define(view, freshName(view.getType()));
    os << formatv("global {0} *{1} = (global {0} *)(workspace + {2});\n",
                  expressions.type(view.getType()), text(view), offsetOf(view));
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
    if (std::optional<int64_t> entry = sizeLoadedBy(op))
      return expressions.define(op->getResult(0), formatv("size{0}", *entry));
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
          .Case<scf::ForOp, scf::WhileOp, scf::IfOp, memref::AllocaOp, memref::ViewOp>(
              [&](auto compound) { print(compound); })
          .Default([&](Operation *plain) { printPlain(plain); });
  }

  func::FuncOp function;
  const KernelOperands &operands;
  StageSource &stage;
  /// The inputs and the outputs.
  SmallVector<Value> buffers;
  Value sizeTable;
  Expressions expressions;
  raw_indented_ostream os;
  int names = 0;
  bool updatesInPlace = false, hasFailed = false;
};

} // namespace

FailureOr<StageSource> printStage(func::FuncOp function, const std::string &name,
                                  const KernelOperands &operands, Helpers &helpers,
                                  llvm::raw_ostream &os) {
  auto sizeIn = [&](StringRef attribute) {
    return function->hasAttr(attribute) ? fromSizeAttr(function->getAttr(attribute)) : Dim();
  };
  StageSource stage{.name = name,
                    .items = sizeIn(kTasksAttr),
                    .groupSize = takesTasks(function) ? 1 : sizeIn(kGroupSizeAttr).value(),
                    .operations = sizeIn(kFlopsAttr),
                    .chain = sizeIn(kChainAttr)};
  if (failed(KernelPrinter(function, operands, stage, helpers, os).print()))
    return failure();
  return stage;
}

} // namespace ingot::opencl
