// ingot evaluate

#include "codegen/Link.h"
#include "compiler/frontends/Wording.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/DataCalls.h"
#include "tools/ingot/EpochReport.h"
#include "tools/ingot/Terminal.h"
#include "tools/ingot/TrainingFlags.h"

#include "llvm/Support/JSON.h"

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

class Evaluate {
public:
  explicit Evaluate(Command command) : model(command), calls(command) {
    calls.flags.flag.required();
    command.option("--loss", "LOSS", loss, kLossHelp.str()).required();
    command.flag("--logits", hasLogits,
                 "The output is logits, even if it looks like probabilities");
    command.flag("--json", asJson, "Print one JSON object");
    addRunFlags(command, runOptions);
    compiling.addTo(command);
  }

  Error run() {
    auto [kind, tensor] = parseLoss(loss);
    if (!tensor.empty() && !isLibraryFile(model.path))
      model.selection.fetches = {tensor};
    calls.flags.options.needsLabels = kind != Loss::Given;
    if (Error error = calls.prepare(model, compiling, runOptions))
      return error;
    Predictor predictor = calls.predictor();
    auto names = llvm::map_to_vector(predictor.function.outputs, std::mem_fn(&TensorInfo::name));
    const std::string *output = tensor.empty() ? names.begin() : llvm::find(names, tensor);
    if (output == names.end())
      return fileError(model.path,
                       "there is no result '" + tensor + "' to score, only " + quoteAll(names));

    Scoring scoring{kind, calls.flags.options.labels, static_cast<size_t>(output - names.begin())};
    if (hasLogits)
      scoring.hasProbabilities = false;
    Expected<Scores> scores = score(predictor, scoring, printMessage);
    if (!scores)
      return inFile(model.path, scores.takeError());
    print(*scores, kind, predictor.data.size());
    return Error::success();
  }

private:
  void print(const Scores &scores, Loss kind, int64_t examples) const {
    if (!asJson) {
      llvm::outs() << examples << " examples  " << describeScores(scores, kind) << '\n';
      return;
    }
    llvm::json::Object object{{"examples", examples}, {"loss", scores.loss}};
    if (scores.metric)
      object[metricNameOf(kind)] = *scores.metric;
    llvm::outs() << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(object)));
  }

  ModelFlags model;
  DataCalls calls;
  CompileFlags compiling;
  RunOptions runOptions;
  std::string loss;
  bool hasLogits = false, asJson = false;
};

} // namespace

void addEvaluateCommand(Command program) {
  program
      .addCommand("evaluate", "Score a model or a compiled library on a file of examples",
                  {"ingot evaluate tuned.pb --loss cross-entropy --data test.csv --labels species",
                   "ingot evaluate libnet.so --loss mse --data x=x.npy --data labels=y.npy --json"})
      .implement<Evaluate>();
}

} // namespace ingot
