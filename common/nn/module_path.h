// Finds or creates submodules by dotted path.

#ifndef TRAINMARK_COMMON_NN_MODULE_PATH_H_
#define TRAINMARK_COMMON_NN_MODULE_PATH_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark {

// Returns the submodule of `root` at a path such as "head.conv.0". Missing modules are created
// empty, so that parameters can have the same names as in a PyTorch model without reproducing its
// classes.
inline torch::nn::Module& ModuleAt(torch::nn::Module& root, std::string_view path) {
  torch::nn::Module* module = &root;
  for (const std::string_view part : absl::StrSplit(path, '.')) {
    const std::string name(part);
    const auto children = module->named_children();
    module = children.contains(name)
                 ? children[name].get()
                 : module->register_module(name, std::make_shared<torch::nn::Module>()).get();
  }
  return *module;
}

// Registers and returns a parameter with a dotted name that has a path, such as "head.fc.weight".
inline torch::Tensor RegisterAt(torch::nn::Module& root, const std::string& name,
                                const torch::Tensor& value) {
  const size_t dot = name.rfind('.');
  return ModuleAt(root, name.substr(0, dot)).register_parameter(name.substr(dot + 1), value);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_NN_MODULE_PATH_H_
