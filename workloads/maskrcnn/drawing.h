#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DRAWING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DRAWING_H_

#include <span>

#include "common/data/image.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/findings.h"

namespace trainmark::maskrcnn {

// Draws each finding in a colour of its own: its mask as a tint, its box, and its name and score.
void DrawFindings(std::span<const Finding> findings, const Labels& labels, Image& image);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DRAWING_H_
