#include "common/data/resize.h"

#include <algorithm>
#include <cmath>

#include "common/kernels/cpu/resample.h"

namespace trainmark {
namespace {

// Returns the weights of a triangle filter around each output's centre, clipped to the input.
cpu::Taps TriangleTaps(int inputs, double start, double length, int outputs,
                       const ResizeOptions& options) {
  const double step = length / outputs;
  const double radius = options.antialias ? std::max(step, 1.0) : 1;
  cpu::Taps taps = {.count = std::min(static_cast<int>(std::ceil(2 * radius)), inputs)};
  taps.first.resize(outputs);
  taps.weights.resize(static_cast<size_t>(outputs) * taps.count);
  for (int i = 0; i < outputs; ++i) {
    const int place = options.mirror ? outputs - 1 - i : i;
    const double centre = std::clamp(start + (place + 0.5) * step - 0.5, 0.0, inputs - 1.0);
    taps.first[i] =
        std::clamp(static_cast<int>(std::floor(centre - radius)) + 1, 0, inputs - taps.count);
    float* weights = &taps.weights[static_cast<size_t>(i) * taps.count];
    float total = 0;
    for (int j = 0; j < taps.count; ++j) {
      weights[j] = std::max(radius - std::abs(taps.first[i] + j - centre), 0.0);
      total += weights[j];
    }
    for (int j = 0; j < taps.count; ++j) weights[j] /= total;
  }
  return taps;
}

}  // namespace

void Resize(const Image& image, const Window& window, ImageSize size, const ResizeOptions& options,
            uint8_t* output) {
  const cpu::Taps rows = TriangleTaps(image.size().height, window.top, window.height, size.height,
                                      {.antialias = options.antialias});
  const cpu::Taps columns =
      TriangleTaps(image.size().width, window.left, window.width, size.width, options);
  cpu::Resample(image.row(0), image.row_bytes(), rows, columns, output);
}

}  // namespace trainmark
