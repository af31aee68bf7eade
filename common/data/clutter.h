// Tells the files that are left beside images and videos from the data itself, by their names.

#ifndef TRAINMARK_COMMON_DATA_CLUTTER_H_
#define TRAINMARK_COMMON_DATA_CLUTTER_H_

#include <string_view>

namespace trainmark {

// Whether a file or folder is one that operating systems, editors or labelling tools leave
// behind, such as Thumbs.db or a .json file.
bool IsClutter(std::string_view name, bool is_folder);

// Whether a file is named as an image of a format that DecodeImage reads.
bool HasImageEnding(std::string_view name);

// Whether a file is a video, a sound or a raw image, which cameras store beside photographs.
bool IsCameraFile(std::string_view name);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_CLUTTER_H_
