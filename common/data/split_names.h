// Finds out from the name of a file or folder which split of a data set it holds.

#ifndef TRAINMARK_COMMON_DATA_SPLIT_NAMES_H_
#define TRAINMARK_COMMON_DATA_SPLIT_NAMES_H_

#include <optional>
#include <string_view>

namespace trainmark {

// Of all but the first, a data set validates on the first that it has.
enum class SplitName { kTrain, kVal, kValid, kValidation, kTest, kEval };

// Returns the split whose name is a word of `name`, in any letter case. Anything but a letter
// ends a word, so "instances_Train2017.json" and "imagenet-train-0003.tar" both give kTrain.
std::optional<SplitName> SplitNamedIn(std::string_view name);

// Like SplitNamedIn, but `name` must be only that word, or the word and a year.
std::optional<SplitName> SplitNamed(std::string_view name);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_SPLIT_NAMES_H_
