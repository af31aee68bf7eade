// Draws detections on an image, for the `predict` command.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_DRAWING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_DRAWING_H_

#include <span>

#include "common/data/image.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/eval/font.h"
#include "workloads/maskrcnn/eval/placed_detections.h"

namespace trainmark::maskrcnn {

// Draws each detection in its own colour: its mask as a tint, its box, and its category and score.
// A category whose name `font` cannot draw is captioned with its number.
void DrawDetections(std::span<const PlacedDetection> placed, const Labels& labels, const Font& font,
                    Image& image);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_DRAWING_H_
