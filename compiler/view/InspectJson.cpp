// An inspection for programs to read.

#include "compiler/view/Inspect.h"
#include "dialect/Sizes.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ingot {

/// JSON holds only UTF-8.
static std::string text(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

static void writeType(json::OStream &out, const PartialType &type) {
  out.attribute("dtype", type.elementName().empty() ? json::Value(nullptr) : type.elementName());
  if (!type.shape)
    return out.attribute("shape", nullptr);
  out.attributeArray("shape", [&] {
    for (const Dim &size : *type.shape)
      out.value(isOpen(size)     ? json::Value(nullptr)
                : size.isFixed() ? json::Value(size.value())
                                 : json::Value(toString(size)));
  });
}

static void writeTensors(json::OStream &out, StringRef key, ArrayRef<Inspection::Tensor> tensors) {
  out.attributeArray(key, [&] {
    for (const Inspection::Tensor &tensor : tensors)
      out.object([&] {
        out.attribute("name", text(tensor.name));
        out.attribute("tensor", text(tensor.source));
        writeType(out, tensor.type);
        if (!tensor.kind.empty())
          out.attribute("kind", tensor.kind);
      });
  });
}

static void writeOps(json::OStream &out, const Inspection &inspection) {
  for (auto [key, count] :
       {std::pair("ops", &Inspection::OpUse::needed), {"all_ops", &Inspection::OpUse::total}})
    out.attributeObject(key, [&] {
      for (const auto &[op, use] : inspection.ops)
        if (use.*count > 0)
          out.attribute(text(op), use.*count);
    });
  for (auto [key, isNeeded] :
       {std::pair("unsupported_ops", true), {"unneeded_unsupported_ops", false}})
    out.attributeArray(key, [&] {
      for (const auto &[op, use] : inspection.ops)
        if (!use.isSupported && (use.needed > 0) == isNeeded)
          out.object([&] {
            out.attribute("op", text(op));
            out.attribute("count", isNeeded ? use.needed : use.total);
            out.attribute("example", text(use.example));
          });
    });
}

void printInspectionAsJson(raw_ostream &os, const Inspection &inspection) {
  json::OStream out(os, /*IndentSize=*/2);
  out.object([&] {
    out.attribute("path", text(inspection.path));
    out.attribute("format", inspection.format);
    out.attribute("nodes", inspection.nodes);
    out.attribute("functions", inspection.functions);
    out.attributeObject("signatures", [&] {
      for (const auto &[key, signature] : inspection.signatures)
        out.attributeObject(text(key), [&] {
          writeTensors(out, "inputs", signature.inputs);
          writeTensors(out, "outputs", signature.outputs);
        });
    });
    writeTensors(out, "inputs", inspection.inputs);
    writeTensors(out, "outputs", inspection.outputs);
    out.attributeArray("sizes", [&] {
      for (const Dim &size : inspection.sizes)
        out.object([&] {
          out.attribute("name", size.name());
          out.attribute("lowest", size.lowest());
          out.attribute("highest", size.highest());
          out.attribute("depends_on_data", dependsOnData(size));
        });
    });
    out.attributeArray("variables", [&] {
      for (const Inspection::Variable &variable : inspection.variables)
        out.object([&] {
          out.attribute("name", text(variable.name));
          writeType(out, variable.type);
          out.attribute("saved", variable.isSaved);
          out.attribute("needed", variable.isNeeded);
        });
    });
    out.attribute("parameters", inspection.parameters);
    out.attribute("parameter_bytes", inspection.parameterBytes);
    out.attribute("flops", inspection.flops);
    writeOps(out, inspection);
    out.attribute("problems", json::Array(map_range(inspection.problems, text)));
    out.attribute("command", text(inspection.suggestion.command));
    out.attribute("command_works", inspection.suggestion.works);
    out.attribute("notes", json::Array(map_range(inspection.suggestion.notes, text)));
  });
  os << '\n';
}

} // namespace ingot
