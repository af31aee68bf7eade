// The `export` command, which writes a folder that transformers or PEFT loads.

#ifndef TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_EXPORT_H_
#define TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_EXPORT_H_

#include "common/train/definition.h"

namespace trainmark::llama {

// A whole model is written in fp32 with its config.json and its tokenizer's files. An adapter is
// written in PEFT's form, or with --merged as a whole model. Only one tensor is in memory at a
// time.
ExtraCommand ExportCommand();

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_WEIGHTS_EXPORT_H_
