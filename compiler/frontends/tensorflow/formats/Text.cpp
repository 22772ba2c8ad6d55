// Protobuf's text format.

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/ADT/StringExtras.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

namespace ingot {

namespace pb = google::protobuf;

namespace {

/// Keeps the first error, since the later ones follow from it.
struct FirstError : pb::io::ErrorCollector {
  void AddError(int line, int column, const std::string &message) override {
    if (!error)
      error = {.text = message, .line = line + 1U, .column = column + 1U};
  }
  void AddWarning(int line, int column, const std::string &message) override;

  std::optional<Message> error;
};

} // namespace

/// Unknown fields are warnings. But a tensor whose values are misspelt would pass for zeros.
void FirstError::AddWarning(int line, int column, const std::string &message) {
  constexpr unsigned kMaxSlips = 2;
  const pb::Descriptor &tensor = *proto::TensorProto::descriptor();
  llvm::StringRef name = llvm::StringRef(message).rtrim("\".").rsplit('"').second;
  if (error || !llvm::StringRef(message).contains(tensor.full_name()) || name == "float8_val")
    return;
  for (int index = 0; index < tensor.field_count(); ++index)
    if (const std::string &field = tensor.field(index)->name();
        name.edit_distance_insensitive(field, true, kMaxSlips) <= kMaxSlips)
      AddError(line, column, "a tensor has no '" + name.str() + "'; did you mean '" + field + "'?");
}

/// Recurses only as far as the first NodeDef on each path, which the schema bounds.
static void recordPositions(const pb::Message &message, const pb::TextFormat::ParseInfoTree &tree,
                            GraphDefModel &model) {
  const pb::Reflection *reflection = message.GetReflection();
  std::vector<const pb::FieldDescriptor *> fields;
  reflection->ListFields(message, &fields);
  for (const pb::FieldDescriptor *field : fields) {
    if (!field->message_type() || field->is_map())
      continue;
    auto visit = [&](const pb::Message &child, int index) {
      if (const auto *node = pb::DynamicCastToGenerated<proto::NodeDef>(&child)) {
        if (auto start = tree.GetLocation(field, index); start.line >= 0)
          model.positions[node] = {start.line + 1, start.column + 1};
      } else if (const auto *nested = tree.GetTreeForNested(field, index)) {
        recordPositions(child, *nested, model);
      }
    };
    if (!field->is_repeated())
      visit(reflection->GetMessage(message, field), -1);
    else
      for (int index = 0; index < reflection->FieldSize(message, field); ++index)
        visit(reflection->GetRepeatedMessage(message, field, index), index);
  }
}

llvm::Error parseTextProto(llvm::StringRef text, pb::Message &message, GraphDefModel &model) {
  FirstError errors;
  pb::TextFormat::ParseInfoTree tree;
  pb::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kMaxMessageDepth);
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&tree);
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  if (parser.Parse(&input, &message) && !errors.error) {
    recordPositions(message, tree, model);
    return llvm::Error::success();
  }

  // A message may quote a whole string of weights.
  constexpr size_t kMaxMessageBytes = 200;
  Message error = errors.error.value_or(Message{.text = "it is not in protobuf's text format"});
  llvm::StringRef reason = llvm::StringRef(error.text).take_front(kMaxMessageBytes).rtrim('.');
  std::string description =
      "cannot parse the model: " + reason.take_front().lower() + reason.substr(1).str();
  // This is how libprotobuf quotes the end of the text.
  if (reason.ends_with("got: ") || reason.ends_with("found \"\""))
    description = "the text ends inside a message; a '}' is missing, or the file is cut short";
  return fileError(model.path, description, error.line, error.column);
}

} // namespace ingot
