// `eval --results`, which evaluates a file of COCO detections without a model.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_RESULTS_COMMAND_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_RESULTS_COMMAND_H_

#include "common/train/definition.h"

namespace trainmark::maskrcnn {

ExtraCommand ResultsCommand();

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_RESULTS_COMMAND_H_
