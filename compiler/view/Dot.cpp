#include "compiler/view/Picture.h"
#include "dialect/NodeNames.h"

using namespace mlir;

namespace ingot {
namespace {

using Role = Picture::Role;

constexpr size_t kMaxLabelBytes = 40, kMaxTooltipBytes = 1000, kMaxOperandLines = 8;
/// With more boxes, Graphviz's full search for a layout takes minutes.
constexpr size_t kMaxBoxesForBestLayout = 400;

class DotWriter {
public:
  DotWriter(raw_ostream &os, const Picture &picture);
  void write();

private:
  void writeBox(size_t index, size_t scopeLength);
  void writeGroup(const Picture::Group &group, const std::string &scope);
  size_t countShown(const Picture::Group &group) const;

  raw_ostream &os;
  const Picture &picture;
  /// For a box that is not drawn: the constant or variable that it is, or is a read of.
  std::vector<std::optional<size_t>> origins;
  /// The constants and variables that each box takes.
  std::vector<SmallVector<size_t, 2>> operands;
  int groupCount = 0;
};

} // namespace

/// Keeps the end, which says the most. Graphviz expands backslashes even in HTML labels.
static std::string labelText(StringRef text, size_t limit = kMaxLabelBytes) {
  std::string shown = text.str();
  if (text.size() > limit)
    shown =
        "..." + text.take_back(limit).drop_while([](char c) { return (c & 0xc0) == 0x80; }).str();
  return text.empty() ? " " : llvm::join(llvm::split(escapeXml(shown), '\\'), "\\\\");
}

static StringRef colorOf(const Picture::Box &box) {
  StringRef op = box.op;
  if (box.role == Role::Unsupported)
    return "#f4a6a6";
  if (box.role == Role::Input || box.role == Role::Output)
    return box.role == Role::Input ? "#c5e8c0" : "#ffe3a3";
  if (box.role == Role::Repeats)
    return "#e4e7eb";
  // As TensorFlow, ONNX and TFLite spell their products.
  constexpr std::array kProducts = {"matmul", "conv", "einsum", "gemm", "fully_connected"};
  bool isHeavy =
      llvm::any_of(kProducts, [&](StringRef word) { return op.contains_insensitive(word); });
  return isHeavy ? "#bcd7f5" : "#ffffff";
}

DotWriter::DotWriter(raw_ostream &os, const Picture &picture)
    : os(os), picture(picture), origins(picture.boxes.size()), operands(picture.boxes.size()) {
  for (auto [index, box] : llvm::enumerate(picture.boxes))
    if (box.role == Role::Constant || box.role == Role::Variable)
      origins[index] = index;
  // Arrows come in the order of their heads, so a tail's origin is known by then.
  for (const Picture::Arrow &arrow : picture.arrows) {
    std::optional<size_t> origin = origins[arrow.from];
    if (!origin || arrow.isControl)
      continue;
    const Picture::Box &head = picture.boxes[arrow.to];
    if (head.role == Role::Op &&
        (head.op == "Identity" || head.op == "ReadVariableOp" || head.op == "Enter"))
      origins[arrow.to] = origin;
    else
      operands[arrow.to].push_back(*origin);
  }
}

void DotWriter::writeBox(size_t index, size_t scopeLength) {
  const Picture::Box &box = picture.boxes[index];
  StringRef name =
      box.key.empty() || box.key == box.name ? StringRef(box.name).substr(scopeLength) : box.key;
  std::string tooltip = box.name;
  os << "  n" << index << " [label=<<b>" << labelText(box.op) << "</b>";
  if (name != box.op)
    os << "<br/>" << labelText(name);
  if (box.role == Role::Output && box.type.shape)
    os << "<br/>" << box.type.str();
  for (size_t operand : ArrayRef(operands[index]).take_front(kMaxOperandLines)) {
    const Picture::Box &from = picture.boxes[operand];
    StringRef last = StringRef(from.name).substr(from.name.rfind('/') + 1);
    os << R"(<br/><font color="#666666" point-size="9">)" << labelText(last, kMaxLabelBytes / 2)
       << (from.value.empty() ? " " + from.type.str() : " = " + from.value) << "</font>";
    tooltip += ", " + from.name;
  }
  if (operands[index].size() > kMaxOperandLines)
    os << "<br/>...";
  os << ">, tooltip=\"" << labelText(tooltip, kMaxTooltipBytes) << "\", fillcolor=\""
     << colorOf(box) << "\"];\n";
}

size_t DotWriter::countShown(const Picture::Group &group) const {
  size_t count = llvm::count_if(group.boxes, [&](size_t box) { return !origins[box]; });
  for (const Picture::Group &inner : group.groups)
    count += countShown(inner);
  return count;
}

/// `scope` is what the frames around the group have said of its boxes' names.
void DotWriter::writeGroup(const Picture::Group &group, const std::string &scope) {
  for (size_t box : group.boxes)
    if (!origins[box])
      writeBox(box, StringRef(picture.boxes[box].name).starts_with(scope) ? scope.size() : 0);
  for (const Picture::Group &inner : group.groups) {
    if (!picture.isByKernel && countShown(inner) < 2) {
      writeGroup(inner, scope);
      continue;
    }
    os << "  subgraph cluster" << groupCount++ << " { label=<" << labelText(inner.title) << ">;\n";
    writeGroup(inner, scope + inner.title + "/");
    os << "  }\n";
  }
}

void DotWriter::write() {
  os << R"(digraph model {
  graph [fontname="Helvetica", fontsize=11, labeljust=l, style="rounded,filled", color="#9aa5b1",
         fillcolor="#52606d0a", newrank=true, ranksep=0.25, nodesep=0.25];
  node [fontname="Helvetica", fontsize=10, shape=box, style="rounded,filled", color="#52606d",
        height=0.3, margin="0.12,0.05"];
  edge [fontname="Helvetica", fontsize=9, color="#52606d", fontcolor="#1f4e8c", arrowsize=0.6];
)";
  if (countShown(picture.root) > kMaxBoxesForBestLayout)
    os << "  graph [nslimit=2, nslimit1=2, mclimit=0.3];\n";
  // Frames tell of scopes where there are any.
  auto names = llvm::map_to_vector(picture.boxes, [](auto &box) { return StringRef(box.name); });
  writeGroup(picture.root, picture.root.groups.empty() ? sharedScope(names).str() : "");
  for (const Picture::Arrow &arrow : picture.arrows) {
    if (origins[arrow.from] || origins[arrow.to])
      continue;
    os << "  n" << arrow.from << " -> n" << arrow.to;
    if (arrow.isControl)
      os << " [style=dashed]";
    else if (arrow.type.shape) // Nearly everything is float32, so only other types are named.
      os << " [label=\" "
         << (arrow.type.dtype == DType::F32 ? toString(*arrow.type.shape) : arrow.type.str())
         << "\"]";
    os << ";\n";
  }
  os << "}\n";
}

void writeDot(raw_ostream &os, const Picture &picture) { DotWriter(os, picture).write(); }

} // namespace ingot
