// Makes the picture of a large model small enough to take in.

#include "compiler/view/Picture.h"

using namespace mlir;

namespace ingot {
namespace {

using Role = Picture::Role;

/// About three screens of boxes.
constexpr size_t kMaxBoxes = 48;
/// A scope with more ops than this is a block of layers, not a layer.
constexpr size_t kMaxLayerOps = 24;
/// To fold fewer boxes away only breaks up the flow.
constexpr int64_t kLeastSaving = 3;
/// Bounds the search for repeats, which is quadratic in it.
constexpr size_t kMaxPeriod = 512;

/// Boxes of the whole picture that are drawn as one.
struct Bundle {
  Picture::Box box;
  std::vector<size_t> members;
  /// Equal for bundles that have the same ops, whatever their sizes. Unique for one that must stay.
  size_t kind = 0;
};

/// `count` runs of `period` bundles each.
struct Repeat {
  size_t start = 0, period = 0, count = 1;

  /// The first run stays, and one box stands for the others.
  int64_t savedBoxes() const { return static_cast<int64_t>((count - 1) * period) - 1; }
};

class Folder {
public:
  explicit Folder(const Picture &whole);

  size_t countLive(const Picture::Group &group) const;
  void bundleLayers(const Picture::Group &group, const std::string &scope);
  void bundleRepeats();
  Picture draw() const;

private:
  void collect(const Picture::Group &group, std::vector<size_t> &members) const;
  void add(Picture::Box box, std::vector<size_t> members);
  Repeat findBestRepeat() const;

  const Picture &whole;
  /// What only prepares weights is left out.
  std::vector<bool> isLive;
  std::vector<Bundle> bundles;
  llvm::StringMap<size_t> kinds;
};

Folder::Folder(const Picture &whole) : whole(whole) {
  for (const Picture::Box &box : whole.boxes)
    isLive.push_back(llvm::is_contained({Role::Input, Role::Output, Role::Unsupported}, box.role));
  // Arrows come in the order of their heads.
  for (const Picture::Arrow &arrow : whole.arrows)
    if (isLive[arrow.from] && !arrow.isControl)
      isLive[arrow.to] = true;
}

void Folder::collect(const Picture::Group &group, std::vector<size_t> &members) const {
  llvm::copy_if(group.boxes, std::back_inserter(members), [&](size_t box) { return isLive[box]; });
  for (const Picture::Group &inner : group.groups)
    collect(inner, members);
}

size_t Folder::countLive(const Picture::Group &group) const {
  std::vector<size_t> members;
  collect(group, members);
  return members.size();
}

void Folder::add(Picture::Box box, std::vector<size_t> members) {
  std::string key = box.role == Role::Op ? box.op : std::to_string(members.front());
  size_t kind = kinds.try_emplace(key, kinds.size()).first->second;
  bundles.push_back({std::move(box), std::move(members), kind});
}

void Folder::bundleLayers(const Picture::Group &group, const std::string &scope) {
  for (size_t box : group.boxes)
    if (isLive[box])
      add(whole.boxes[box], {box});
  for (const Picture::Group &inner : group.groups) {
    std::vector<size_t> members;
    collect(inner, members);
    llvm::sort(members);
    if (members.size() < 2 || members.size() > kMaxLayerOps ||
        llvm::any_of(members, [&](size_t box) { return whole.boxes[box].role != Role::Op; })) {
      bundleLayers(inner, scope + inner.title + "/");
      continue;
    }
    llvm::SetVector<StringRef> ops;
    for (size_t box : members)
      ops.insert(whole.boxes[box].op);
    constexpr size_t kMaxShownOps = 3;
    std::string label = llvm::join(ops.getArrayRef().take_front(kMaxShownOps), ", ");
    add({scope + inner.title, label + (ops.size() > kMaxShownOps ? ", ..." : "")}, members);
  }
}

Repeat Folder::findBestRepeat() const {
  Repeat best;
  for (size_t period = 1; period <= std::min(kMaxPeriod, bundles.size() / 2); ++period) {
    // How many bundles up to `end` are like the one a period before them.
    size_t alike = 0;
    for (size_t end = period; end < bundles.size(); ++end) {
      alike = bundles[end].kind == bundles[end - period].kind ? alike + 1 : 0;
      Repeat repeat{end + 1 - alike - period, period, (alike / period) + 1};
      if (repeat.savedBoxes() > best.savedBoxes())
        best = repeat;
    }
  }
  return best;
}

void Folder::bundleRepeats() {
  llvm::sort(bundles, [](const Bundle &one, const Bundle &other) {
    return one.members.back() < other.members.back();
  });
  while (bundles.size() > kMaxBoxes) {
    Repeat repeat = findBestRepeat();
    if (repeat.savedBoxes() < kLeastSaving)
      return;
    MutableArrayRef<Bundle> rest = MutableArrayRef(bundles).slice(
        repeat.start + repeat.period, (repeat.count - 1) * repeat.period);
    Bundle merged{
        {rest.back().box.name,
         llvm::formatv("{0} more like the {1} above, up to", repeat.count - 1, repeat.period),
         Role::Repeats}};
    for (const Bundle &bundle : rest)
      llvm::append_range(merged.members, bundle.members);
    merged.kind = kinds.try_emplace(merged.box.op, kinds.size()).first->second;
    rest.front() = std::move(merged);
    auto first = bundles.begin() + (rest.data() - bundles.data());
    bundles.erase(first + 1, first + std::ssize(rest));
  }
}

Picture Folder::draw() const {
  Picture picture;
  std::vector<size_t> bundleOf(whole.boxes.size());
  for (auto [index, bundle] : llvm::enumerate(bundles)) {
    picture.boxes.push_back(bundle.box);
    picture.root.boxes.push_back(index);
    for (size_t member : bundle.members)
      bundleOf[member] = index;
  }
  DenseSet<std::pair<size_t, size_t>> drawn;
  for (Picture::Arrow arrow : whole.arrows) {
    if (!isLive[arrow.from] || !isLive[arrow.to])
      continue;
    arrow.from = bundleOf[arrow.from];
    arrow.to = bundleOf[arrow.to];
    if (arrow.from != arrow.to && drawn.insert({arrow.from, arrow.to}).second)
      picture.arrows.push_back(arrow);
  }
  return picture;
}

} // namespace

Picture foldIfLarge(Picture picture) {
  Folder folder(picture);
  if (folder.countLive(picture.root) <= kMaxBoxes)
    return picture;
  folder.bundleLayers(picture.root, "");
  folder.bundleRepeats();
  return folder.draw();
}

} // namespace ingot
