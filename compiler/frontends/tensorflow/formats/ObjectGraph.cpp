// The Python objects that TensorFlow 2 saves beside a graph. A function lists the objects that it
// captures, which ties the variables of a call to them. For Keras 3 nothing else does, because the
// saver in its graph restores copies of the variables.

#include "compiler/frontends/tensorflow/formats/Checkpoint.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/ADT/DenseSet.h"

#include <deque>

namespace ingot {

constexpr int kRoot = 0, kNoObject = -1;

/// An empty object for a number that the graph lacks.
template <typename Graph>
static const typename Graph::Object &objectAt(const Graph &graph, int id) {
  return id >= 0 && id < graph.nodes_size() ? graph.nodes(id) : Graph::Object::default_instance();
}

static int findChild(const proto::SavedObjectGraph &objects, int parent, llvm::StringRef name) {
  for (const proto::ObjectReference &child : objectAt(objects, parent).children())
    if (child.local_name() == name)
      return child.node_id();
  return kNoObject;
}

llvm::StringMap<int> findCaptures(const proto::GraphDef &graph,
                                  const proto::SavedObjectGraph &objects) {
  llvm::StringMap<int> captures;
  for (const proto::NodeDef &node : graph.node()) {
    auto callee = node.attr().find("f");
    if (callee == node.attr().end())
      continue;
    auto function = objects.concrete_functions().find(callee->second.func().name());
    if (function == objects.concrete_functions().end())
      continue;
    auto isData = [](llvm::StringRef input) { return !input.starts_with("^"); };
    for (auto [input, object] :
         llvm::zip(llvm::make_filter_range(llvm::reverse(node.input()), isData),
                   llvm::reverse(function->second.bound_inputs())))
      if (objectAt(objects, object).has_variable())
        captures[input] = object;
  }
  return captures;
}

bool hidesFrozenLayers(const proto::SavedObjectGraph &objects) {
  auto isKeras3Layer = [&](int object) {
    return findChild(objects, object, "_inbound_nodes") != kNoObject &&
           findChild(objects, object, "trainable_variables") == kNoObject;
  };
  // Keras's ExportArchive lists only the variables of the layers that it was told to track.
  auto lists = [&](llvm::StringRef name) {
    return !objectAt(objects, findChild(objects, kRoot, name)).children().empty();
  };
  if (lists("_all_variables") && !lists("variables"))
    return true;
  return findChild(objects, kRoot, "trainable_variables") == kNoObject &&
         llvm::any_of(llvm::seq(objects.nodes_size()), isKeras3Layer);
}

llvm::StringSet<> findUntrainable(const proto::GraphDef &graph,
                                  const proto::SavedObjectGraph &objects) {
  auto elementsOf = [&](int list) {
    llvm::DenseSet<int64_t> elements;
    for (const proto::ObjectReference &child : objectAt(objects, list).children())
      elements.insert(child.node_id());
    return elements;
  };
  // Freezing a Keras layer leaves the flags of its variables as they were, but takes them off the
  // lists of trainable variables.
  llvm::DenseSet<int64_t> frozen;
  for (int owner : llvm::seq(objects.nodes_size())) {
    int list = findChild(objects, owner, "trainable_variables");
    if (list == kNoObject)
      continue;
    llvm::DenseSet<int64_t> trainable = elementsOf(list);
    for (int64_t variable : elementsOf(findChild(objects, owner, "variables")))
      if (!trainable.contains(variable))
        frozen.insert(variable);
  }
  // From Keras 3, `tf.saved_model.save` writes no such list but that of an optimiser that is built.
  llvm::DenseSet<int64_t> optimized = elementsOf(
      findChild(objects, findChild(objects, kRoot, "optimizer"), "_trainable_variables"));
  if (findChild(objects, kRoot, "trainable_variables") != kNoObject)
    optimized.clear();

  llvm::StringSet<> nodes;
  for (const auto &[node, object] : findCaptures(graph, objects))
    if (!objects.nodes(object).variable().trainable() || frozen.contains(object) ||
        (!optimized.empty() && !optimized.contains(object)))
      nodes.insert(node);
  return nodes;
}

/// For each object of the model, that of the checkpoint which the same attributes lead to.
static std::vector<int> matchObjects(const proto::SavedObjectGraph &objects,
                                     const proto::TrackableObjectGraph &saved) {
  std::vector<int> matches(objects.nodes_size(), kNoObject);
  matches[kRoot] = kRoot;
  for (std::deque<int> pending = {kRoot}; !pending.empty(); pending.pop_front()) {
    llvm::StringMap<int> savedChildren;
    for (const proto::ObjectReference &child : objectAt(saved, matches[pending.front()]).children())
      if (child.node_id() >= 0)
        savedChildren[child.local_name()] = child.node_id();
    for (const proto::ObjectReference &child : objects.nodes(pending.front()).children()) {
      int id = child.node_id();
      auto match = savedChildren.find(child.local_name());
      if (match != savedChildren.end() && id >= 0 && id < objects.nodes_size() &&
          matches[id] == kNoObject) {
        matches[id] = match->second;
        pending.push_back(id);
      }
    }
  }
  return matches;
}

llvm::StringMap<std::string> findObjectKeys(const proto::GraphDef &graph,
                                            const proto::SavedObjectGraph &objects,
                                            const Checkpoint &checkpoint) {
  llvm::StringMap<std::string> keys;
  proto::TrackableObjectGraph saved;
  if (objects.nodes().empty() ||
      !saved.ParseFromString(checkpoint.readString("_CHECKPOINTABLE_OBJECT_GRAPH").value_or("")))
    return keys;
  std::vector<int> matches = matchObjects(objects, saved);
  for (const auto &[node, object] : findCaptures(graph, objects))
    for (const auto &tensor : objectAt(saved, matches[object]).attributes())
      if (tensor.name() == "VARIABLE_VALUE")
        keys[node] = tensor.checkpoint_key();
  return keys;
}

} // namespace ingot
