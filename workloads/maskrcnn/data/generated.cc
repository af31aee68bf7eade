#include "workloads/maskrcnn/data/generated.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/random.h"
#include "common/data/orientation.h"

namespace trainmark::maskrcnn {
namespace {

struct Kind {
  const char* name;
  int corners;
  double turn;  // The angle of the first corner, as a fraction of a full turn.
};

constexpr std::array<Kind, 3> kKinds = {
    {{"ellipse", 16, 0}, {"box", 4, 0.125}, {"triangle", 3, 0.75}}};

coco::Object RandomObject(RandomStream& random, const coco::AnnotatedImage& image, int classes) {
  const int kind = random.Below(classes);
  const double size = std::min(image.width, image.height) * random.Uniform(0.14, 0.26);
  const double across = size * random.Uniform(0.85, 1.15);
  const double x = random.Uniform(across, image.width - across);
  const double y = random.Uniform(size, image.height - size);
  coco::Polygon polygon;
  for (int i = 0; i < kKinds[kind].corners; ++i) {
    const double angle =
        2 * std::numbers::pi * (kKinds[kind].turn + 1.0 * i / kKinds[kind].corners);
    polygon.push_back(x + across * std::cos(angle));
    polygon.push_back(y + size * std::sin(angle));
  }
  coco::Object object = {.category_id = 1 + (random.Chance(0.05) ? random.Below(classes) : kind),
                         .segmentation = {{std::move(polygon)}}};
  const coco::Mask mask = image.MaskOf(object.segmentation);
  object.box = mask.Bounds();
  object.area = mask.Area();
  return object;
}

Image Paint(const coco::AnnotatedImage& scene, RandomStream random) {
  Image image({scene.width, scene.height});
  std::generate_n(image.row(0), image.row_bytes() * scene.height,
                  [&] { return 48 + random.Bits() % 64; });
  for (const coco::Object& object : scene.objects) {
    const size_t corners = object.segmentation.polygons[0].size() / 2;
    const int tint = std::ranges::find(kKinds, corners, &Kind::corners) - kKinds.begin();
    std::array<uint8_t, 3> colour;
    for (int i = 0; i < 3; ++i) colour[i] = (i == tint ? 190 : 60) + random.Below(64);
    scene.MaskOf(object.segmentation).ForEachColumnRun([&](int x, int top, int bottom) {
      for (int y = top; y < bottom; ++y) std::ranges::copy(colour, image.row(y) + 3 * x);
    });
  }
  return image;
}

}  // namespace

Split GenerateSplit(std::string_view name, int samples, const MaskRcnnConfig& config) {
  const RandomKey key(0, absl::StrCat("scenes for ", name));
  Split split = {.name = "the generated data",
                 .read = [key](const coco::AnnotatedImage& scene, ExifTag /*tag*/) {
                   return Paint(scene, RandomStream(key, 1, scene.id.number));
                 }};
  const int classes = std::min<int>(kKinds.size(), config.model().classes() - 1);
  for (int i = 0; i < classes; ++i)
    split.annotations.categories.push_back({{i + 1}, kKinds[i].name});
  for (int i = 0; i < samples; ++i) {
    coco::AnnotatedImage& image = split.annotations.images.emplace_back(
        coco::Id{i + 1}, "", config.input().max_size(), config.input().min_size());
    if (i % 4 == 3) std::swap(image.width, image.height);
    RandomStream random(key, 0, image.id.number);
    for (int left = random.Below(config.generated().most_objects()); left >= 0; --left) {
      image.objects.push_back(RandomObject(random, image, classes));
    }
  }
  return split;
}

}  // namespace trainmark::maskrcnn
