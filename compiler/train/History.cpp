#include "compiler/train/History.h"

#include "compiler/files/OutputFile.h"

#include <cmath>

using namespace llvm;

namespace ingot {
namespace {

/// A value for each epoch.
struct Series {
  std::string name;
  std::vector<double> values;
};

std::vector<Series> toSeries(ArrayRef<Epoch> epochs, Loss loss) {
  std::vector<Series> all;
  auto add = [&](const Twine &name, auto valueOf) {
    all.push_back({name.str()});
    append_range(all.back().values, map_range(epochs, valueOf));
  };
  add("epoch", [](const Epoch &epoch) { return static_cast<double>(epoch.number); });
  add("learning_rate", [](const Epoch &epoch) { return epoch.learningRate; });
  add("loss", [](const Epoch &epoch) { return epoch.loss; });
  if (epochs.empty() || !epochs.front().validation)
    return all;
  auto scoresOf = [](const Epoch &epoch) { return epoch.validation.value_or(Scores()); };
  add("validation_loss", [&](const Epoch &epoch) { return scoresOf(epoch).loss; });
  if (loss != Loss::Given)
    add("validation_" + metricNameOf(loss),
        [&](const Epoch &epoch) { return scoresOf(epoch).metric.value_or(0); });
  return all;
}

void writeTable(raw_ostream &os, ArrayRef<Series> all) {
  os << join(map_range(all, std::mem_fn(&Series::name)), ",") << '\n';
  for (size_t row : seq(all.front().values.size())) {
    interleave(all, os, [&](const Series &own) { os << format("%.9g", own.values[row]); }, ",");
    os << '\n';
  }
}

/// From values to pixels. Its ends are multiples of a round step.
struct ChartAxis {
  ChartAxis(ArrayRef<double> values, double leastStep, double start, double length)
      : start(start), length(length) {
    constexpr double kMostSteps = 6;
    auto [least, most] = values.empty() ? std::ranges::minmax({0.0}) : std::ranges::minmax(values);
    double range = most > least ? most - least : std::max(std::abs(most), 1.0);
    double rough = std::max(range / kMostSteps, leastStep);
    double unit = std::pow(10, std::floor(std::log10(rough)));
    step = unit * *find_if(kRoundFactors, [&](double factor) { return factor * unit >= rough; });
    low = std::floor(least / step) * step;
    steps = std::max<int64_t>(static_cast<int64_t>(std::ceil((most - low) / step)), 1);
  }

  double tick(int64_t index) const { return low + (step * static_cast<double>(index)); }
  double pixel(double value) const {
    return start + (length * (value - low) / (tick(steps) - low));
  }

  static constexpr std::array kRoundFactors = {1.0, 2.0, 5.0, 10.0, 20.0};
  double start, length, low, step;
  int64_t steps;
};

constexpr int kPanelWidth = 480, kPanelHeight = 320, kMargin = 56;

void drawPanel(raw_ostream &os, const Series &epochs, ArrayRef<Series> lines, int left) {
  constexpr std::array kColours = {"#1f6fb2", "#d9730d"};
  constexpr int kWidth = kPanelWidth - kMargin - (kMargin / 2), kBottom = kPanelHeight - kMargin;
  std::vector<double> all;
  for (const Series &line : lines)
    append_range(all, line.values);
  ChartAxis x(epochs.values, 1, left + kMargin, kWidth), y(all, 0, kBottom, kMargin - kBottom);
  auto label = [&](double across, double down, StringRef attributes, const auto &text) {
    os << formatv("<text x='{0}' y='{1}' {2}>{3}</text>\n", across, down, attributes, text);
  };
  for (int64_t index : seq_inclusive<int64_t>(0, y.steps)) {
    double down = y.pixel(y.tick(index));
    os << formatv("<path d='M{0} {1}h{2}' stroke='#ddd'/>\n", x.start, down, kWidth);
    label(x.start - 6, down + 4, "text-anchor='end'", format("%.6g", y.tick(index)));
  }
  for (int64_t index : seq_inclusive<int64_t>(0, x.steps))
    label(x.pixel(x.tick(index)), kBottom + 18, "text-anchor='middle'",
          format("%.0f", x.tick(index)));
  label(x.start + (kWidth / 2.0), kBottom + 38, "text-anchor='middle'", epochs.name);

  for (auto [index, line] : enumerate(lines)) {
    StringRef colour = kColours[StringRef(line.name).starts_with("validation") ? 1 : 0];
    label(x.start + (60.0 * static_cast<double>(index)), kMargin - 18,
          formatv("fill='{0}' font-weight='bold'", colour).str(), join(split(line.name, '_'), " "));
    os << "<path fill='none' stroke-width='2' stroke-linecap='round' stroke='" << colour << "' d='";
    ListSeparator command("L", "M");
    for (auto [epoch, value] : zip_equal(epochs.values, line.values))
      os << command << formatv("{0} {1}", x.pixel(epoch), y.pixel(value));
    // With this, a single epoch is a dot.
    os << (line.values.empty() ? "" : "h0") << "'/>\n";
  }
}

void writeChart(raw_ostream &os, ArrayRef<Series> all) {
  constexpr size_t kFirstLoss = 2, kMetric = 4;
  bool hasMetric = all.size() > kMetric;
  os << formatv("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' "
                "font-family='Helvetica, sans-serif' font-size='12'>\n"
                "<rect width='{0}' height='{1}' fill='white'/>\n",
                kPanelWidth * (hasMetric ? 2 : 1), kPanelHeight);
  drawPanel(os, all.front(), all.take_front(kMetric).drop_front(kFirstLoss), 0);
  if (hasMetric)
    drawPanel(os, all.front(), all[kMetric], kPanelWidth);
  os << "</svg>\n";
}

} // namespace

bool isHistoryPath(StringRef path) {
  return path.ends_with_insensitive(".csv") || path.ends_with_insensitive(".svg");
}

Error writeHistory(StringRef path, ArrayRef<Epoch> epochs, Loss loss) {
  std::string text;
  raw_string_ostream os(text);
  (path.ends_with_insensitive(".csv") ? writeTable : writeChart)(os, toSeries(epochs, loss));
  return writeFile(path, text);
}

} // namespace ingot
