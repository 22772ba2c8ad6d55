#include "tools/ingot/EpochReport.h"

#include "tools/ingot/Terminal.h"

#include "llvm/Support/Process.h"

using namespace llvm;

namespace ingot {

static double toSeconds(std::chrono::duration<double> time) { return time.count(); }

std::string describeScores(const Scores &scores, Loss loss) {
  std::string text;
  raw_string_ostream os(text);
  os << format("loss %.6g", scores.loss);
  if (scores.metric && loss == Loss::MeanSquaredError)
    os << format("  mean absolute error %.6g", *scores.metric);
  else if (scores.metric)
    os << format("  accuracy %.2f%%", 100 * *scores.metric);
  return text;
}

EpochReport::EpochReport(const Trainer &trainer, int64_t epochs, Loss loss)
    : trainer(trainer), epochs(epochs), loss(loss), isLive(sys::Process::StandardOutIsDisplayed()) {
}

void EpochReport::update(const Epoch &epoch) {
  // Faster than this, the bar could not be read.
  constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
  current = epoch;
  if (trainer.isBetweenEpochs())
    finishLine();
  else if (isLive && Clock::now() - drawn > kRedrawInterval)
    drawBar(epoch);
}

void EpochReport::drawBar(const Epoch &epoch) {
  constexpr int64_t kBarWidth = 20, kMinute = 60;
  drawn = Clock::now();
  int64_t perEpoch = trainer.stepsPerEpoch(), filled = kBarWidth * stepInEpoch() / perEpoch;
  auto left = static_cast<int64_t>(toSeconds(drawn - start) *
                                   static_cast<double>((epochs * perEpoch) - trainer.stepsDone()) /
                                   static_cast<double>(trainer.stepsDone() - firstStep));
  outs() << kEraseLine
         << formatv("epoch {0}/{1}  [{2}{3}] {4}/{5}  loss {6}  {7}:{8,0+2} left", epoch.number,
                    epochs, std::string(filled, '#'), std::string(kBarWidth - filled, '.'),
                    stepInEpoch(), perEpoch, format("%.4g", epoch.loss), left / kMinute,
                    left % kMinute);
  outs().flush();
}

void EpochReport::finishLine() {
  if (!current)
    return;
  drawn = Clock::now();
  outs() << (isLive ? kEraseLine : "")
         << formatv("epoch {0}/{1}  step {2}/{3}  ", current->number, epochs, stepInEpoch(),
                    trainer.stepsPerEpoch())
         << describeScores({current->loss}, loss);
  if (current->validation)
    outs() << "  validation " << describeScores(*current->validation, loss);
  outs() << format("  %.2f s\n", toSeconds(drawn - lineStart));
  outs().flush();
  lineStart = drawn;
  current.reset();
}

} // namespace ingot
