#include "workloads/maskrcnn/data/coco/annotations.h"

#include <algorithm>
#include <deque>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "workloads/maskrcnn/data/coco/json_values.h"

namespace trainmark::coco {
namespace {

constexpr int64_t kMaxCrossings = 1 << 22;

// One item of the file's "annotations" list. Items are kept until the whole file is read, since the
// "images" list may come later.
struct Entry {
  std::optional<Id> image_id;
  std::optional<Id> category_id;
  std::optional<Box> box;
  std::optional<double> area;
  int64_t crowd = 0;
  Segmentation segmentation;
};

template <typename Item>
std::optional<int> IndexOf(const std::vector<Item>& items, const Id& id) {
  const auto found = std::ranges::lower_bound(items, id, {}, &Item::id);
  if (found == items.end() || found->id != id) return std::nullopt;
  return found - items.begin();
}

template <typename Item>
absl::Status SortById(std::vector<Item>& items, std::string_view kind) {
  std::ranges::sort(items, {}, &Item::id);
  const auto duplicate = std::ranges::adjacent_find(items, {}, &Item::id);
  return duplicate == items.end() ? absl::OkStatus()
                                  : BadInput("two %s have the id %v", kind, duplicate->id);
}

absl::Status ReadImage(Value item, AnnotatedImage& image) {
  std::optional<Id> id;
  std::optional<int64_t> width, height;
  std::string url;
  TM_RETURN_IF_ERROR(ForEachField(item, [&](std::string_view key, Value value) {
    if (key == "id") return Read(value, id);
    if (key == "width") return Read(value, width);
    if (key == "height") return Read(value, height);
    if (key == "coco_url" && IsText(value)) return Read(value, url);
    return key == "file_name" ? Read(value, image.file_name) : absl::OkStatus();
  }));
  if (!id || !width || !height) return BadInput("it needs an id, a width and a height");
  TM_RETURN_IF_ERROR(CheckSize(*height, *width));
  image.id = *id;
  image.width = *width;
  image.height = *height;
  if (image.file_name.empty() && !url.empty()) {
    image.file_name = Path(url).parent_path().filename() / Path(url).filename();
  }
  // Tools on Windows write paths with backslashes.
  std::ranges::replace(image.file_name, '\\', '/');
  return absl::OkStatus();
}

absl::Status ReadCategory(Value item, Category& category) {
  std::optional<Id> id;
  TM_RETURN_IF_ERROR(ForEachField(item, [&](std::string_view key, Value value) {
    if (key == "id") return Read(value, id);
    return key == "name" ? Read(value, category.name) : absl::OkStatus();
  }));
  if (!id) return BadInput("it needs an id");
  category.id = *id;
  return absl::OkStatus();
}

absl::Status ReadEntry(Value item, Entry& entry) {
  absl::Status status = ForEachField(item, [&](std::string_view key, Value value) {
    if (key == "image_id") return Read(value, entry.image_id);
    if (key == "category_id") return Read(value, entry.category_id);
    if (key == "bbox") return Read(value, entry.box);
    if (key == "area") return Read(value, entry.area);
    if (key == "iscrowd") return Read(value, entry.crowd);
    return key == "segmentation" ? Read(value, entry.segmentation) : absl::OkStatus();
  });
  if (status.ok() || !entry.image_id) return status;
  return At(absl::StrCat("on image ", *entry.image_id), status);
}

absl::Status AddObject(Entry entry, const Annotations& annotations, AnnotatedImage& image) {
  if (!entry.category_id) return BadInput("it has no category_id");
  if (!annotations.CategoryIndex(*entry.category_id)) {
    return BadInput("category_id %v is not among the categories", *entry.category_id);
  }
  TM_RETURN_IF_ERROR(image.CheckFits(entry.segmentation));
  // Some tools write zeros for a box that they do not know.
  if (!entry.segmentation.empty() && entry.box && entry.box->width == 0 && entry.box->height == 0) {
    entry.box.reset();
  }
  if (!entry.segmentation.empty() && (!entry.box || !entry.area)) {
    const Mask mask = image.MaskOf(entry.segmentation);
    entry.box = entry.box.value_or(mask.Bounds());
    entry.area = entry.area.value_or(mask.Area());
  }
  if (!entry.box) return BadInput("it has neither a bbox nor a segmentation");
  if (entry.box->width < 0 || entry.box->height < 0) {
    return BadInput("its bbox is %g wide and %g high; the form is [x, y, width, height]",
                    entry.box->width, entry.box->height);
  }
  image.objects.push_back({entry.category_id->number, *entry.box,
                           entry.area.value_or(entry.box->area()), entry.crowd != 0,
                           std::move(entry.segmentation)});
  return absl::OkStatus();
}

absl::Status AttachObjects(std::deque<Entry> entries, Annotations& annotations) {
  TM_RETURN_IF_ERROR(SortById(annotations.images, "images"));
  TM_RETURN_IF_ERROR(SortById(annotations.categories, "categories"));
  for (int64_t number = 1; !entries.empty(); entries.pop_front(), ++number) {
    const std::optional<Id> id = entries.front().image_id;
    if (!id) return BadInput("annotations: number %d has no image_id", number);
    const std::optional<int> index = annotations.ImageIndex(*id);
    if (!index) {
      return BadInput("annotations: number %d is on image %v, which is not among the images",
                      number, *id);
    }
    AnnotatedImage& image = annotations.images[*index];
    if (const absl::Status status = AddObject(std::move(entries.front()), annotations, image);
        !status.ok()) {
      return At(
          absl::StrFormat("annotations: number %d: on image %v (%s)", number, *id, image.file_name),
          status);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AnnotatedImage::CheckFits(const Segmentation& segmentation) const {
  if (segmentation.Crossings(width) > kMaxCrossings) {
    return BadInput("its outline crosses more than %d columns of pixels", kMaxCrossings);
  }
  if (segmentation.runs.empty() || (segmentation.height == height && segmentation.width == width)) {
    return absl::OkStatus();
  }
  return BadInput("its mask has the size [%d, %d], and the image's [height, width] is [%d, %d]",
                  segmentation.height, segmentation.width, height, width);
}

std::optional<int> Annotations::ImageIndex(const Id& id) const { return IndexOf(images, id); }

std::optional<int> Annotations::CategoryIndex(const Id& id) const {
  return IndexOf(categories, id);
}

absl::StatusOr<Annotations> ParseAnnotations(std::string text) {
  Annotations annotations;
  std::deque<Entry> entries;
  std::set<std::string> missing = {"annotations", "categories", "images"};
  const auto read_section = [&](std::string_view key, Value list) {
    if (missing.erase(std::string(key)) == 0) return absl::OkStatus();
    return ForEachItem(list, "number", [&](Value item) {
      if (key == "images") return ReadImage(item, annotations.images.emplace_back());
      if (key == "categories") return ReadCategory(item, annotations.categories.emplace_back());
      return ReadEntry(item, entries.emplace_back());
    });
  };
  TM_RETURN_IF_ERROR(ReadDocument(std::move(text), [&](Value root) {
    if (IsList(root)) return BadInput("it is a list, as results are, and not COCO's annotations");
    return ForEachField(root, read_section);
  }));
  if (!missing.empty()) {
    return BadInput("it has no \"%s\", so it is not COCO's instance annotations", *missing.begin());
  }
  TM_RETURN_IF_ERROR(AttachObjects(std::move(entries), annotations));
  return annotations;
}

absl::StatusOr<Annotations> ReadAnnotations(const Path& file) {
  TM_ASSIGN_OR_RETURN(std::string text, ReadTextFile(file));
  absl::StatusOr<Annotations> annotations = ParseAnnotations(std::move(text));
  TM_RETURN_IF_ERROR(At(file.string(), annotations.status()));
  return annotations;
}

}  // namespace trainmark::coco
