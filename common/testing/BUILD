load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "instruction_sets",
    testonly = True,
    hdrs = ['instruction_sets.h'],
    visibility = ['//visibility:public'],
    deps = ['//third_party:googletest', '//third_party:highway'],
)

cc_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ['status_matchers.h'],
    visibility = ['//visibility:public'],
    deps = ['//third_party:abseil', '//third_party:googletest'],
)

cc_library(
    name = "temporary_folder",
    testonly = True,
    hdrs = ['temporary_folder.h'],
    visibility = ['//visibility:public'],
    deps = ['//common/base:files', '//third_party:abseil', '//third_party:googletest'],
)

torch_library(
    name = "tensor_matchers",
    testonly = True,
    hdrs = ['tensor_matchers.h'],
    visibility = ['//visibility:public'],
    deps = ['//third_party:googletest'],
)

