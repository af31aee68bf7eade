// COCO's twelve metrics of average precision and recall, computed as the COCO API does.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_EVALUATION_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_EVALUATION_H_

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/data/coco/results.h"
#include "workloads/maskrcnn/eval/coco_matching.h"

namespace trainmark::coco {

// Returns the names in the COCO API's order: box_ap, box_ap50, box_ap75, box_ap_small and so on, or
// the same with the prefix mask_.
std::vector<std::string> MetricNames(IouType iou_type);

// Returns the metrics by name, computed on all threads. A metric for an area range without objects
// is NaN, where the COCO API gives -1. If a stop is requested, the result is meaningless.
std::map<std::string, double> Evaluate(const Annotations& annotations, const Results& results,
                                       IouType iou_type, const std::stop_token& stop = {});

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_EVALUATION_H_
