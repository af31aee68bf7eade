load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "bags",
    hdrs = ["bags.h"],
    visibility = ["//workloads/dlrm:__subpackages__"],
)

cc_library(
    name = "cpu_rows",
    srcs = ["cpu_rows.cc"],
    hdrs = ["cpu_rows.h"],
    deps = [
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

torch_library(
    name = "embedding",
    srcs = [
        "embedding.cc",
        "embedding_cpu.cc",
        "embedding_gpu.cc",
        "embedding_reference.cc",
    ],
    hdrs = ["embedding.h"],
    visibility = ["//workloads/dlrm:__subpackages__"],
    deps = [
        ":bags",
        ":cpu_rows",
        ":gpu_rows",
        ":update",
        "//common/base:parallel",
        "//common/kernels:choice",
        "//common/kernels:launch",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "update",
    srcs = ["update.cc"],
    hdrs = [
        "rules.h",
        "update.h",
    ],
    visibility = ["//workloads/dlrm:__subpackages__"],
    deps = [
        ":cpu_rows",
        ":gpu_update",
        "//common/base:parallel",
        "//common/kernels:choice",
        "//common/kernels:launch",
    ],
)

gpu_kernels(
    name = "gpu_rows",
    deps = [
        ":bags",
        ":gpu_update",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

gpu_kernels(
    name = "gpu_update",
    deps = [
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:tensor_list",
    ],
)

gpu_test(
    name = "embedding_gpu_test",
    deps = [
        ":bags",
        ":embedding",
        ":update",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_test(
    name = "update_gpu_test",
    deps = [
        ":update",
        "//common/kernels:choice",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)
