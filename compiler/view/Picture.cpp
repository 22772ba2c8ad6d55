#include "compiler/view/Picture.h"

#include "compiler/files/Diagnostics.h"
#include "dialect/NodeNames.h"

#include <set>

using namespace mlir;

namespace ingot {
namespace {

using Role = Picture::Role;

/// Deeper scopes add frames but no insight. This also bounds recursion over groups.
constexpr int kMaxGroupDepth = 8;
constexpr int64_t kMaxShownElements = 4;

class Painter {
public:
  explicit Painter(const Analysis &analysis) : analysis(analysis) {}
  Picture run();

  /// The parts of a conditional or a loop have its name, and so share its box.
  llvm::StringMap<size_t> boxByName;

private:
  PartialType typeOf(NeededTensor tensor) const;
  void addBox(const NeededNode &node);
  void addArrow(NeededTensor from, const NeededNode &to, bool isControl);

  const Analysis &analysis;
  std::set<std::tuple<size_t, int, size_t, bool>> drawn;
  Picture picture;
};

} // namespace

static std::string showValue(const GraphNode &constant) {
  Shape shape = constant.declaredType(0).shape.value_or(Shape());
  if (shape.size() > 1 || product(shape).highest() > kMaxShownElements)
    return "";
  std::optional<Array> value = llvm::expectedToOptional(constant.read());
  if (!value)
    return "";
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(llvm::seq(value->size()), os, [&](int64_t index) {
    os << llvm::format(isFloat(value->dtype()) ? "%.4g" : "%.0f", value->doubleAt(index));
  });
  return shape.empty() ? text : "{" + text + "}";
}

static bool isPartOfCall(const NeededNode &node) { return node.part == NeededNode::Part::OfCall; }

static NeededTensor skipCalls(NeededTensor tensor) {
  while (isPartOfCall(*tensor.node) && tensor.node->inputs.size() == 1)
    tensor = tensor.node->inputs[0];
  return tensor;
}

static Role roleOf(const NeededNode &node) {
  if (node.feed || node.is(NodeRole::Input))
    return Role::Input;
  if (node.is(NodeRole::Variable))
    return Role::Variable;
  if (node.definition->support == GraphNode::Support::UnsupportedOp)
    return Role::Unsupported;
  return node.is(NodeRole::Constant) ? Role::Constant : Role::Op;
}

PartialType Painter::typeOf(NeededTensor tensor) const {
  const NeededNode &node = *tensor.node;
  if (node.part != NeededNode::Part::Whole)
    return {};
  if (node.is(NodeRole::Variable))
    return variableType(*node.definition);
  if (PartialType known = analysis.importedType(tensor); known.shape)
    return known;
  if (node.feed)
    return analysis.selected.feeds[*node.feed].type();
  return {std::nullopt, node.definition->declaredType(tensor.output).shape};
}

void Painter::addBox(const NeededNode &node) {
  if (isPartOfCall(node) || !boxByName.try_emplace(node.name, picture.boxes.size()).second)
    return;
  Picture::Box box{shortName(node.name).str(), node.definition->op.str(), roleOf(node),
                   typeOf({&node})};
  if (node.feed)
    box.key = analysis.selected.feeds[*node.feed].name;
  if (box.role == Role::Constant) {
    box.type = node.definition->declaredType(0);
    box.value = showValue(*node.definition);
  }
  picture.boxes.push_back(std::move(box));
}

void Painter::addArrow(NeededTensor from, const NeededNode &to, bool isControl) {
  from = skipCalls(from);
  if (isPartOfCall(*from.node) || from.node->name == to.name)
    return;
  size_t tail = boxByName.at(from.node->name), head = boxByName.at(to.name);
  if (drawn.emplace(tail, from.output, head, isControl).second)
    picture.arrows.push_back({tail, head, isControl ? PartialType() : typeOf(from), isControl});
}

Picture Painter::run() {
  for (const NeededNode &node : analysis.needed->nodes)
    addBox(node);
  for (const NeededNode &node : analysis.needed->nodes) {
    if (isPartOfCall(node))
      continue;
    for (NeededTensor input : node.inputs)
      addArrow(input, node, /*isControl=*/false);
    if (node.backEdge)
      addArrow({node.backEdge}, node, /*isControl=*/false);
    for (const NeededNode *control : node.controls)
      addArrow({control}, node, /*isControl=*/true);
  }
  for (auto [result, fetch] : llvm::zip(analysis.needed->results, analysis.selected.runTensors())) {
    auto found = boxByName.find(skipCalls(result).node->name);
    if (found == boxByName.end())
      continue;
    Picture::Box &box = picture.boxes[found->second];
    if (box.role == Role::Unsupported || box.role == Role::Input)
      continue;
    box.role = Role::Output;
    box.key = shortName(fetch.name);
  }
  return std::move(picture);
}

/// Moves the boxes of `group` that share a next scope, after `offset` characters, into groups.
static void groupByScope(Picture::Group &group, ArrayRef<Picture::Box> boxes, size_t offset,
                         int depth) {
  llvm::MapVector<StringRef, std::vector<size_t>> scopes;
  for (size_t box : std::exchange(group.boxes, {})) {
    auto [scope, rest] = StringRef(boxes[box].name).substr(offset).split('/');
    (rest.empty() || depth == kMaxGroupDepth ? group.boxes : scopes[scope]).push_back(box);
  }
  for (auto &[scope, members] : scopes) {
    if (members.size() == 1) {
      group.boxes.push_back(members.front());
      continue;
    }
    // Scopes that hold nothing but one another share a frame.
    StringRef shared = StringRef(boxes[members.front()].name).substr(offset);
    for (size_t box : members) {
      StringRef name = StringRef(boxes[box].name).substr(offset);
      shared = shared.take_front(std::ranges::mismatch(shared, name).in1 - shared.begin());
    }
    shared = shared.rsplit('/').first;
    groupByScope(group.groups.emplace_back(Picture::Group{shared.str(), std::move(members)}), boxes,
                 offset + shared.size() + 1, depth + 1);
  }
}

/// A node that has a part in several kernels is shown in the last, which gives its result.
static void groupByKernel(Picture &picture, const KernelNodes &kernels,
                          const llvm::StringMap<size_t> &boxByName) {
  DenseSet<size_t> placed;
  for (size_t index : llvm::reverse(llvm::seq(kernels.size()))) {
    Picture::Group group{"kernel " + std::to_string(index)};
    for (const std::string &name : kernels[index])
      if (auto found = boxByName.find(name);
          found != boxByName.end() && placed.insert(found->second).second)
        group.boxes.push_back(found->second);
    if (!group.boxes.empty())
      picture.root.groups.push_back(std::move(group));
  }
  std::ranges::reverse(picture.root.groups);
  llvm::erase_if(picture.root.boxes, [&](size_t box) { return placed.contains(box); });
}

Picture makePicture(const Analysis &analysis, const std::optional<KernelNodes> &kernels) {
  Painter painter(analysis);
  Picture picture = painter.run();
  llvm::append_range(picture.root.boxes, llvm::seq(picture.boxes.size()));
  picture.isByKernel = kernels.has_value();
  if (kernels)
    groupByKernel(picture, *kernels, painter.boxByName);
  else
    groupByScope(picture.root, picture.boxes, 0, 0);
  return picture;
}

std::string escapeXml(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(printable(text), os);
  return escaped;
}

} // namespace ingot
