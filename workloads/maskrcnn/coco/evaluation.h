// COCO's twelve figures of average precision and recall, as the COCO API computes them.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_EVALUATION_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_EVALUATION_H_

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "workloads/maskrcnn/coco/annotations.h"
#include "workloads/maskrcnn/coco/matching.h"
#include "workloads/maskrcnn/coco/results.h"

namespace trainmark::coco {

// In the COCO API's order: box_ap, box_ap50, box_ap75, box_ap_small, ..., or the same for mask_.
std::vector<std::string> FigureNames(Shape shape);

// Runs on all threads. A figure for a size that no object has is NaN, where the COCO API has -1.
// After a stop is requested, the figures mean nothing.
std::map<std::string, double> Evaluate(const Annotations& annotations, const Results& results,
                                       Shape shape, const std::stop_token& stop = {});

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_EVALUATION_H_
