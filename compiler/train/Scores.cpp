#include "compiler/train/Scores.h"

#include "compiler/frontends/Wording.h"

#include <cmath>

using namespace llvm;

namespace ingot {
namespace {

/// What a probability that was rounded to 0 counts as. Near 1 a float32 is coarser by far.
constexpr double kLeastProbability = std::numeric_limits<float>::min(), kLeastComplement = 0x1p-25;
/// Room for probabilities that were rounded to 8 bits.
constexpr double kSumTolerance = 0.05;

struct Totals {
  double loss = 0, metric = 0;
};

/// Until it has seen all outputs it may not know whether they are probabilities, so it sums both.
class Scorer {
public:
  Scorer(Loss loss, const DataArray &labels) : loss(loss), labels(labels) {}

  Error addBatch(const std::string &name, const Array &output, int64_t batch, Ints rows);

  Totals asLogits, asProbabilities;
  int64_t terms = 0;
  bool mayBeProbabilities = true;

private:
  void addElement(double value, double label);
  /// `start` and `at` are positions in `output` and in the labels.
  void addClasses(const Array &output, int64_t start, int64_t at, bool isSparse);

  Loss loss;
  const DataArray &labels;
};

void Scorer::addElement(double value, double label) {
  if (loss == Loss::MeanSquaredError) {
    asLogits.loss += (value - label) * (value - label);
    asLogits.metric += std::abs(value - label);
    return;
  }
  asLogits.loss += std::max(value, 0.0) + std::log1p(std::exp(-std::abs(value))) - (label * value);
  asLogits.metric += (value > 0) == (label > 0.5) ? 1 : 0;
  asProbabilities.loss -= (label * std::log(std::max(value, kLeastProbability))) +
                          ((1 - label) * std::log(std::max(1 - value, kLeastComplement)));
  asProbabilities.metric += (value > 0.5) == (label > 0.5) ? 1 : 0;
  mayBeProbabilities &= value >= 0 && value <= 1;
}

void Scorer::addClasses(const Array &output, int64_t start, int64_t at, bool isSparse) {
  int64_t width = output.shape().back(), guess = findLargest(output, start, width);
  int64_t truth = isSparse ? static_cast<int64_t>(labels.values.doubleAt(at))
                           : findLargest(labels.values, at, width);
  double largest = output.doubleAt(start + guess), powers = 0, total = 0;
  for (int64_t index : seq(start, start + width)) {
    powers += std::exp(output.doubleAt(index) - largest);
    total += output.doubleAt(index);
    mayBeProbabilities &= output.doubleAt(index) >= 0;
  }
  mayBeProbabilities &= std::abs(total - 1) < kSumTolerance;
  for (int64_t index : isSparse ? seq(truth, truth + 1) : seq(width)) {
    double share = isSparse ? 1 : labels.values.doubleAt(at + index);
    double value = output.doubleAt(start + index);
    asLogits.loss -= share * (value - largest - std::log(powers));
    asProbabilities.loss -= share * std::log(std::max(value, kLeastProbability));
  }
  asProbabilities.metric = asLogits.metric += guess == truth ? 1 : 0;
}

Error Scorer::addBatch(const std::string &name, const Array &output, int64_t batch, Ints rows) {
  int64_t width = output.rank() == 0 ? 1 : output.shape().back(), rowSize = labels.rowSize();
  int64_t step = loss == Loss::CrossEntropy ? width : 1;
  if (loss == Loss::CrossEntropy && (width < 2 || output.size() == batch))
    return makeError("'" + name + "' has one value for each row; use --loss binary-cross-entropy");
  bool isSparse = loss == Loss::CrossEntropy && output.size() == batch * rowSize * width;
  if (output.size() == 0 || (!isSparse && output.size() != batch * rowSize))
    return makeError("'" + name + "' has the shape " + toString(output.shape()) +
                     ", which labels of the shape " + toString(labels.values.shape()) +
                     " do not fit");
  if (terms == 0)
    if (Error error = checkLabels(labels, loss, width, isSparse))
      return error;
  int64_t start = 0;
  for (int64_t row : rows) {
    for (int64_t at = row * rowSize; at < (row + 1) * rowSize; at += isSparse ? 1 : step) {
      if (loss == Loss::CrossEntropy)
        addClasses(output, start, at, isSparse);
      else
        addElement(output.doubleAt(start), labels.values.doubleAt(at));
      start += step;
      ++terms;
    }
  }
  return Error::success();
}

double meanOf(const Array &array) {
  double sum = 0;
  for (int64_t index : seq(array.size()))
    sum += array.doubleAt(index);
  return sum / static_cast<double>(array.size());
}

Error checkFinite(double total, const Predictor &predictor, Ints rows) {
  if (std::isfinite(total))
    return Error::success();
  if (Error error = predictor.data.checkFinite(rows))
    return error;
  return makeError(
      formatv("the loss is {0}; --check-numerics finds the node that causes it", total));
}

Expected<Scores> scoreOwnLoss(const Predictor &predictor, size_t output) {
  double total = 0;
  auto add = [&](Ints rows, const Arrays &outputs) -> Error {
    total += meanOf(outputs[output]) * static_cast<double>(predictor.batch);
    // A batch of nothing but the row that fills the last one tells what its repeats have added.
    if (int64_t repeats = predictor.batch - std::ssize(rows); repeats > 0) {
      Expected<Arrays> alone = predictor.call(rows.take_front());
      if (!alone)
        return alone.takeError();
      total -= meanOf((*alone)[output]) * static_cast<double>(repeats);
    }
    return checkFinite(total, predictor, rows);
  };
  if (Error error = predictor.forEachBatch(add))
    return error;
  return Scores{total / static_cast<double>(predictor.data.size())};
}

} // namespace

StringRef metricNameOf(Loss loss) {
  return loss == Loss::MeanSquaredError ? "mean_absolute_error" : "accuracy";
}

Error checkLabels(const DataArray &labels, Loss loss, int64_t width, bool isSparse) {
  // If a class were missing from the file, those after it would get the wrong numbers.
  int64_t wanted = loss == Loss::CrossEntropy ? width : 2;
  if (!labels.classes.empty() && loss == Loss::MeanSquaredError)
    return fileError(labels.path,
                     "mse needs numbers, but the labels are text: " + quoteAll(labels.classes));
  if (!labels.classes.empty() && std::ssize(labels.classes) != wanted)
    return fileError(labels.path,
                     formatv("the model has {0} classes, but the labels have {1}: {2}; "
                             "list the model's, in its order, with --classes A,B,C",
                             wanted, labels.classes.size(), quoteAll(labels.classes)));
  if (loss == Loss::MeanSquaredError)
    return Error::success();
  for (int64_t index : seq(labels.values.size())) {
    double label = labels.values.doubleAt(index);
    if (isSparse &&
        !(label >= 0 && label < static_cast<double>(width) && label == std::trunc(label)))
      return labels.errorAt(index, "is not a class from 0 to " + Twine(width - 1));
    // Other weights than these have uses, but a table has them only by mistake.
    if (!isSparse && !labels.columns.empty() && !(label >= 0 && label <= 1))
      return labels.errorAt(index, "is not a probability from 0 to 1");
  }
  return Error::success();
}

Expected<Scores> score(const Predictor &predictor, const Scoring &scoring,
                       const MessageHandler &onNote) {
  if (scoring.loss == Loss::Given)
    return scoreOwnLoss(predictor, scoring.output);
  const DataArray *labels = predictor.data.find(scoring.labels);
  if (!labels)
    return makeError("the data has no array '" + scoring.labels + "'; name one with --array " +
                     scoring.labels + "=ARRAY");
  const std::string &name = predictor.function.outputs[scoring.output].name;
  Scorer scorer(scoring.loss, *labels);
  auto add = [&](Ints rows, const Arrays &outputs) -> Error {
    if (Error error = scorer.addBatch(name, outputs[scoring.output], predictor.batch, rows))
      return error;
    return checkFinite(scorer.asLogits.loss, predictor, rows);
  };
  if (Error error = predictor.forEachBatch(add))
    return error;

  bool hasProbabilities = scoring.loss != Loss::MeanSquaredError &&
                          scoring.hasProbabilities.value_or(scorer.mayBeProbabilities);
  if (hasProbabilities && !scoring.hasProbabilities && onNote)
    onNote({Severity::Note,
            "taking '" + name + "' for probabilities, as its values are; if not, give --logits"});
  auto [loss, metric] = hasProbabilities ? scorer.asProbabilities : scorer.asLogits;
  auto terms = static_cast<double>(scorer.terms);
  return Scores{loss / terms, metric / terms};
}

} // namespace ingot
