// The C++ class in a model's header. In its texts {0} is the model's name, unless they say
// otherwise.

#include "codegen/Header.h"
#include "codegen/Identifiers.h"
#include "codegen/Prototypes.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ingot {
namespace {

constexpr const char *kClassOpening = R"(
#if defined(__cplusplus) && __cplusplus >= 201103L

#include <array>
#include <utility>
#if __cplusplus >= 202002L && defined(__has_include)
#if __has_include(<span>)
#include <span>
#endif
#endif

/* Owns an instance. It throws nothing: test the object after making it. */
class {0}_instance {{
public:
  explicit {0}_instance(const ingot_options *options = nullptr) noexcept {{
    if ({0}_create(options, &theModel) != INGOT_OK)
      theError = {0}_last_error(nullptr);
  }
  {0}_instance({0}_instance &&other) noexcept {{ *this = std::move(other); }
  {0}_instance &operator=({0}_instance &&other) noexcept {{
    std::swap(theModel, other.theModel);
    std::swap(theError, other.theError);
    return *this;
  }
  ~{0}_instance() {{ {0}_destroy(theModel); }

  explicit operator bool() const noexcept {{ return theModel != nullptr; }
  {0}_model *get() const noexcept {{ return theModel; }
  const char *last_error() const noexcept {{ return theError ? theError : {0}_last_error(theModel); }

  ingot_status reset() noexcept {{
    theError = theModel ? nullptr : theError;
    return {0}_reset(theModel);
  }
)";

constexpr const char *kClassClosing = R"(
private:
  {0}_model *theModel = nullptr;
  /* An error that the library did not see. */
  const char *theError = nullptr;
};
)";

/// {0} is the tensor's identifier, {1} its rank and {2} the stem of the C functions. Then come the
/// parameters, and the arguments of those two.
constexpr const char *kQueries =
    R"(  static size_t {0}_count({3}) noexcept {{ return ::{2}_count({4}); }
  static std::array<int64_t, {1}> {0}_shape({3}) noexcept {{
    std::array<int64_t, {1}> theShape{{};
    ::{2}_shape({5});
    return theShape;
  }
)";

constexpr const char *kPointerMethod = R"(
  ingot_status {1}({2}) noexcept {{
    theError = theModel ? nullptr : theError;
    return {0}_{3}({4});
  }
)";

/// {0} is the span and {1} the test that it fails.
constexpr const char *kSpanCheck = R"(    if ({0}.size() {1}) {{
      theError = "the span '{0}' has the wrong size";
      return INGOT_INVALID_ARGUMENT;
    }
)";

/// The shape must be fixed.
int64_t rowSizeOf(const Parameter &parameter) {
  return product(parameter.tensor.shapeFor(1)).value();
}

class InstanceClassWriter {
public:
  InstanceClassWriter(raw_ostream &os, StringRef name) : os(os), name(name) {
    members.insert("get");
    members.insert((name + "_instance").str());
  }

  void writeConstants(const Prototype &function) {
    for (auto [size, identifier] : zip_equal(function.info.sizes, function.sizes()))
      if (claim(identifier + "_lowest", identifier + "_highest"))
        os << formatv("  static constexpr int64_t {0}_lowest = {1}, {0}_highest = {2};\n",
                      identifier, size.lowest(), size.highest());
    for (const Parameter &parameter : function.parameters)
      if (claim(parameter.uniqueIdentifier + "_shape", parameter.uniqueIdentifier + "_count"))
        writeShape(function, parameter);
  }

  void writeMethods(const Prototype &function) {
    std::string method = function.name;
    if (!isIdentifier(method) || isReserved(method))
      method = "signature_" + method;
    while (!members.insert(method).second)
      method += "_signature";
    os << formatv(kPointerMethod, name, method,
                  function.list("", "int64_t ", function.each(&Parameter::asPointer)),
                  function.name,
                  function.list("theModel", "", function.each(&Parameter::identifier)));
    if (!function.parameters.empty())
      writeSpanMethod(function, method);
  }

private:
  /// False if an earlier function has written the two members.
  bool claim(const std::string &first, const std::string &second) {
    members.insert(second);
    return members.insert(first).second;
  }

  void writeShape(const Prototype &function, const Parameter &parameter) {
    Dims shape = parameter.tensor.shape;
    if (!areFixed(shape)) {
      os << formatv(kQueries, parameter.uniqueIdentifier, shape.size(), parameter.queryStem,
                    function.list("", "int64_t "), function.list("", ""),
                    function.list("", "", std::string("theShape.data()")));
      return;
    }
    IntVector sizes = valuesOf(shape);
    std::string list = formatv("{{{0}}", make_range(sizes.begin(), sizes.end()));
    os << formatv("  static constexpr std::array<int64_t, {0}> {1}_shape{{{2}};\n", shape.size(),
                  parameter.uniqueIdentifier, shape.empty() ? "" : list)
       << formatv("  static constexpr size_t {0}_count = {1};\n", parameter.uniqueIdentifier,
                  rowSizeOf(parameter));
  }

  void inferBatch(ArrayRef<Parameter> parameters) {
    const Parameter *first = find_if(parameters, [](const Parameter &parameter) {
      return parameter.tensor.isBatched() && rowSizeOf(parameter) > 0;
    });
    os << "    const int64_t batch = "
       << (first == parameters.end() ? "1"
                                     : formatv("static_cast<int64_t>({0}.size() / {1})",
                                               first->identifier, rowSizeOf(*first))
                                           .str())
       << ";\n";
  }

  /// Where a batch size is all that varies, the spans tell it. A span for a shape that varies may
  /// be longer than a call needs, so that one buffer serves all calls.
  void writeSpanMethod(const Prototype &function, StringRef method) {
    bool infersBatch = function.info.isBatched() && all_of(function.parameters, [](auto &each) {
                         return areFixed(each.tensor.shape);
                       });
    auto spans = function.each([](const Parameter &parameter) {
      return "std::span<" + parameter.elementType() + "> " + parameter.identifier;
    });
    os << formatv("#ifdef __cpp_lib_span\n  ingot_status {0}({1}) noexcept {{\n", method,
                  infersBatch ? joinArguments(spans) : function.list("", "int64_t ", spans));
    if (infersBatch)
      inferBatch(function.parameters);
    for (const Parameter &parameter : function.parameters) {
      std::string rows = parameter.tensor.isBatched() ? "static_cast<size_t>(batch) * " : "";
      os << formatv(kSpanCheck, parameter.identifier,
                    areFixed(parameter.tensor.shape)
                        ? "!= " + rows + std::to_string(rowSizeOf(parameter))
                        : "< ::" + parameter.queryStem + "_count(" + function.list("", "") + ")");
    }
    auto pointers =
        function.each([](const Parameter &each) { return each.identifier + ".data()"; });
    os << formatv("    return this->{0}({1});\n  }\n#endif\n", method,
                  function.list("", "", pointers));
  }

  raw_ostream &os;
  StringRef name;
  StringSet<> members;
};

} // namespace

void writeInstanceClass(raw_ostream &os, StringRef name, ArrayRef<Prototype> prototypes) {
  InstanceClassWriter writer(os, name);
  os << formatv(kClassOpening, name)
     << "\n  /* In a constant, a first size of -1 is the batch size, and the count is one row's. "
        "*/\n";
  for (const Prototype &function : prototypes)
    writer.writeConstants(function);
  for (const Prototype &function : prototypes)
    writer.writeMethods(function);
  os << formatv(kClassClosing, name);
}

} // namespace ingot
