#include "compiler/run/Description.h"

#include "compiler/files/Diagnostics.h"
#include "runtime/ingot.h"

using llvm::StringRef;

namespace ingot {
namespace {

/// After an error it reads on, harmlessly.
class DescriptionParser {
public:
  explicit DescriptionParser(StringRef text) : text(text) {}

  llvm::Expected<Interface> interface() {
    Interface all;
    list([&] { all.functions.push_back(function()); });
    list([&] { all.variables.push_back(tensor()); });
    if (hasFailed)
      return makeError("this version of ingot cannot read the library's interface");
    return all;
  }

private:
  StringRef word() {
    StringRef first;
    std::tie(first, text) = text.split('\0');
    return first;
  }

  int64_t number() {
    int64_t value = 0;
    hasFailed |= word().getAsInteger(10, value);
    return value;
  }

  void list(llvm::function_ref<void()> item) {
    for (int64_t count = number(); count > 0 && !hasFailed; --count)
      item();
  }

  FunctionInfo function() {
    FunctionInfo info{word().str()};
    list([&] {
      StringRef name = word();
      int64_t lowest = number();
      info.sizes.push_back(Dim::named(name, lowest, number()));
    });
    list([&] { info.inputs.push_back(tensor(info.sizes)); });
    list([&] { info.outputs.push_back(tensor(info.sizes)); });
    return info;
  }

  TensorInfo tensor(Dims sizes = {}) {
    TensorInfo info{word().str(), dtype()};
    info.isShape = number() != 0;
    list([&] { info.shape.push_back(axis(sizes)); });
    return info;
  }

  DType dtype() {
    switch (number()) {
#define INGOT_DTYPE(id, name, kind, storage, cType, runtimeType, ...)                              \
  case runtimeType:                                                                                \
    return DType::id;
#include "dialect/DTypes.def"
    default:
      hasFailed = true;
      return DType::F32;
    }
  }

  Dim axis(Dims sizes) {
    int64_t highest = number();
    StringRef formula = word();
    if (highest < 0 || llvm::all_of(formula, llvm::isDigit))
      return highest;
    const Dim *given =
        llvm::find_if(sizes, [&](const Dim &size) { return size.name() == formula; });
    return given != sizes.end() ? *given : Dim::named(formula, 0, highest);
  }

  StringRef text;
  bool hasFailed = false;
};

} // namespace

llvm::Expected<Interface> parseDescription(StringRef text) {
  return DescriptionParser(text).interface();
}

} // namespace ingot
