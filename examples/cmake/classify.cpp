// Calls a model that CMake compiled: classify < samples.txt

#include "digits.h"

#include <algorithm>
#include <array>
#include <iostream>

constexpr float kDarkest = 16;

int main() {
  digits_instance digits;
  if (!digits) {
    std::cerr << "error: " << digits.last_error() << '\n';
    return 1;
  }

  std::array<float, digits_instance::pixels_count> pixels{};
  std::array<float, digits_instance::probabilities_count> probabilities{};
  for (int label = 0; std::cin >> label;) {
    for (float &pixel : pixels) {
      std::cin >> pixel;
      pixel /= kDarkest;
    }
    if (digits.run(pixels.data(), probabilities.data()) != INGOT_OK) {
      std::cerr << "error: " << digits.last_error() << '\n';
      return 1;
    }
    auto best = std::max_element(probabilities.begin(), probabilities.end());
    std::cout << label << " looks like " << best - probabilities.begin() << '\n';
  }
}
