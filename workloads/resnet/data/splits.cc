#include "workloads/resnet/data/splits.h"

#include <set>
#include <span>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/data/clutter.h"
#include "common/data/holdout.h"
#include "common/data/image_check.h"
#include "common/data/split_names.h"
#include "common/logging/journal.h"
#include "workloads/resnet/data/layout.h"

namespace trainmark::resnet {
namespace {

std::string DescribeClasses(const std::vector<std::string>& classes) {
  constexpr size_t kShown = 5;
  return absl::StrFormat(
      "%d classes (%s%s)", classes.size(),
      absl::StrJoin(std::span(classes).first(std::min(classes.size(), kShown)), ", "),
      classes.size() > kShown ? ", ..." : "");
}

size_t CountClasses(const ImageList& list) {
  return std::set(list.labels.begin(), list.labels.end()).size();
}

// In data without splits, the folders of splits could pass for classes: those with unusual names,
// such as seg_train, and those within one archive. So could one folder above all the classes.
absl::Status CheckClassesAreNotSplits(const ClassedImages& images, const Path& data) {
  std::set<std::string> like_splits;
  bool any_class_holds_images = false;
  for (size_t i = 0; i < images.files.size(); ++i) {
    const std::string& name = images.class_names[i];
    const std::string folder = Path(images.files[i].name).parent_path().filename();
    if (images.files[i].class_number) {
      any_class_holds_images = true;
      for (const Path& part : Path(images.files[i].name).lexically_relative(data).parent_path()) {
        if (SplitNamedIn(part.native())) like_splits.insert(part);
      }
      continue;
    }
    const bool direct = folder == name || folder == name + ".tar";
    any_class_holds_images |= direct;
    if (!direct && SplitNamedIn(name)) like_splits.insert(name);
  }
  // A WebDataset may well be packed from one folder that is named train.
  const size_t harmless = images.files[0].class_number ? 1 : 0;
  if (any_class_holds_images && like_splits.size() <= harmless) return absl::OkStatus();
  return BadInput(
      "the folders in %s, such as '%s', do not look like classes; give each split a folder or an "
      "archive of its own that is named train or val, point --data at the folder of the classes, "
      "or add allow.odd_data=true",
      data.string(), like_splits.empty() ? images.class_names[0] : *like_splits.begin());
}

// Beside a lone train/, a folder of images may be a class, as among vehicles, or a split with an
// unknown name.
absl::Status CheckNoImagesAreBesideTraining(const Path& root) {
  TM_ASSIGN_OR_RETURN(const auto folders, ListFolder(root));
  for (const Path& folder : folders) {
    if (!IsFolder(folder) || SplitNamed(folder.filename().native())) continue;
    const auto entries = ListFolder(folder);
    const auto is_image = [](const Path& file) { return HasImageEnding(file.native()); };
    if (!entries.ok() || std::ranges::none_of(*entries, is_image)) continue;
    return BadInput(
        "%s has images that would be left out, since only train/ is read; move or rename one of "
        "the two, or add allow.odd_data=true",
        folder.string());
  }
  return absl::OkStatus();
}

// Moves the images that are held out from `splits.training` to `splits.validation`.
void HoldOut(double share, ImageSplits& splits) {
  const ImageList all = std::exchange(splits.training, {});
  std::vector<std::string> names;
  names.reserve(all.files.size());
  for (const ImageFile& file : all.files)
    names.push_back(Path(file.name).lexically_relative(all.root));
  const std::vector<bool> held_out = ChooseHeldOut(names, all.labels, share);
  splits.training =
      splits.validation = {.root = all.root, .checked = {.read_any = all.checked.read_any}};
  for (size_t i = 0; i < all.files.size(); ++i) {
    ImageList& side = held_out[i] ? splits.validation : splits.training;
    side.files.push_back(all.files[i]);
    side.labels.push_back(all.labels[i]);
    side.checked.facts.push_back(all.checked.facts[i]);
  }
}

class SplitsOpener {
 public:
  SplitsOpener(const SplitsRequest& request, DataLayout layout, const DataCache& cache)
      : request_(request), layout_(std::move(layout)), cache_(cache) {}

  absl::StatusOr<ImageSplits> Open(
      absl::FunctionRef<absl::Status(const std::vector<std::string>&)> check_classes) {
    if (request_.training && layout_.training.empty()) {
      return BadInput("there is no folder %s; --data must hold train/<class>/",
                      (layout_.root / "train").string());
    }
    const bool divides = layout_.validation.empty();
    if (divides && !layout_.unsplit && !request_.allow_odd_data)
      TM_RETURN_IF_ERROR(CheckNoImagesAreBesideTraining(layout_.root));
    TM_ASSIGN_OR_RETURN(ClassedImages training,
                        request_.training || divides ? List(layout_.training) : ClassedImages());
    TM_ASSIGN_OR_RETURN(ClassedImages validation, request_.validation && !divides
                                                      ? List(layout_.validation)
                                                      : ClassedImages());
    ImageSplits splits;
    TM_ASSIGN_OR_RETURN(splits.classes, ChooseClasses(training));
    TM_RETURN_IF_ERROR(check_classes(splits.classes));
    cache_.journal.Say(DescribeClasses(splits.classes));
    TM_ASSIGN_OR_RETURN(splits.validation, AssignLabels(std::move(validation), splits.classes));
    TM_ASSIGN_OR_RETURN(splits.training, AssignLabels(std::move(training), splits.classes));
    if (request_.training && !request_.allow_odd_data && CountClasses(splits.training) == 1) {
      return BadInput(
          "all images for training are of one class, %s; if the classes' folders lie within it, "
          "move them up into %s, or else add allow.odd_data=true",
          (splits.training.root / splits.classes[splits.training.labels[0]]).string(),
          splits.training.root.string());
    }
    const absl::Status checked = Check(layout_.validation, splits.validation);
    if (!IsBadInput(checked)) TM_RETURN_IF_ERROR(checked);
    TM_RETURN_IF_ERROR(BothErrors(checked, Check(layout_.training, splits.training)));
    if (divides) TM_RETURN_IF_ERROR(Divide(splits));
    return splits;
  }

 private:
  absl::StatusOr<ClassedImages> List(std::span<const Path> split) const {
    for (const Path& written : request_.written) {
      if (written.empty() || !IsWithin(written, split[0])) continue;
      return BadInput("%s is among the images of %s; choose another --out or --cache",
                      written.string(), split[0].string());
    }
    TM_ASSIGN_OR_RETURN(ClassedImages images, ListSplit(layout_, split, cache_));
    if (layout_.unsplit && !request_.allow_odd_data) {
      TM_RETURN_IF_ERROR(CheckClassesAreNotSplits(images, split[0]));
    }
    return images;
  }

  absl::StatusOr<std::vector<std::string>> ChooseClasses(const ClassedImages& training) const {
    if (!request_.classes.empty()) return request_.classes;
    if (training.files.empty()) return FindClasses(request_.data, cache_);
    TM_ASSIGN_OR_RETURN(const std::vector<std::string> listed, ReadClasses(layout_.root));
    return listed.empty() ? training.Classes() : listed;
  }

  absl::Status Check(std::span<const Path> split, ImageList& list) const {
    if (list.files.empty()) return absl::OkStatus();
    cache_.journal.Say(absl::StrFormat(
        "%d images of %d classes in %s%s", list.files.size(), CountClasses(list), split[0].string(),
        split.size() > 1 ? absl::StrFormat(" and %d more archives", split.size() - 1) : ""));
    TM_ASSIGN_OR_RETURN(list.checked, CheckImages(split[0], list.files, cache_));
    return absl::OkStatus();
  }

  absl::Status Divide(ImageSplits& splits) const {
    HoldOut(request_.validation_share, splits);
    const size_t held_out = splits.validation.files.size();
    if (held_out == 0) {
      return BadInput("%s has no validation split, and no class has a second image to hold out",
                      request_.data.string());
    }
    if (request_.training && splits.training.files.empty()) {
      return BadInput("input.validation_share=1 leaves no image for training");
    }
    cache_.journal.Say(
        absl::StrFormat("the data has no validation split, so %d of its %d images are held out; "
                        "see input.validation_share",
                        held_out, held_out + splits.training.files.size()));
    if (!request_.training) splits.training = {};
    if (!request_.validation) splits.validation = {};
    return absl::OkStatus();
  }

  const SplitsRequest& request_;
  const DataLayout layout_;
  const DataCache& cache_;
};

// Lists the training split or, without one, the validation split. The notes are left for when the
// splits are opened.
absl::StatusOr<ClassedImages> ListFirstSplit(const DataLayout& layout, const DataCache& cache) {
  Journal silent(nullptr);
  return ListSplit(layout, layout.training.empty() ? layout.validation : layout.training,
                   {cache.root, silent});
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindClasses(const Path& data, const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const DataLayout layout, FindLayout(data));
  TM_ASSIGN_OR_RETURN(std::vector<std::string> listed, ReadClasses(layout.root));
  if (!listed.empty()) return listed;
  TM_ASSIGN_OR_RETURN(const ClassedImages images, ListFirstSplit(layout, cache));
  return images.Classes();
}

absl::StatusOr<bool> AreImagesSmallerThan(int side, const Path& data, const DataCache& cache) {
  TM_ASSIGN_OR_RETURN(const DataLayout layout, FindLayout(data));
  TM_ASSIGN_OR_RETURN(const ClassedImages images, ListFirstSplit(layout, cache));
  constexpr size_t kTried = 9;
  size_t smaller = 0;
  for (size_t i = 0; i < kTried; ++i) {
    // A broken image is named later, with all the others.
    const absl::StatusOr<Image> image = ReadImage(images.files[i * images.files.size() / kTried]);
    if (image.ok() && image->size().width * image->size().height < side * side) ++smaller;
  }
  return 2 * smaller > kTried;
}

absl::StatusOr<ImageSplits> OpenSplits(
    const SplitsRequest& request, const DataCache& cache,
    absl::FunctionRef<absl::Status(const std::vector<std::string>&)> check_classes) {
  TM_ASSIGN_OR_RETURN(DataLayout layout, FindLayout(request.data));
  return SplitsOpener(request, std::move(layout), cache).Open(check_classes);
}

}  // namespace trainmark::resnet
