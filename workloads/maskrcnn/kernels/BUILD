load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

cc_library(
    name = "bins",
    hdrs = ["bins.h"],
    deps = [
        ":corners",
        "//common/kernels/gpu:kernel",
    ],
)

cc_library(
    name = "corners",
    hdrs = ["corners.h"],
    deps = ["//common/kernels/gpu:kernel"],
)

cc_library(
    name = "cpu_overlaps",
    srcs = ["cpu_overlaps.cc"],
    hdrs = ["cpu_overlaps.h"],
    deps = [
        ":corners",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:targets",
        "//third_party:highway",
    ],
)

cc_library(
    name = "cpu_roi_align",
    srcs = ["cpu_roi_align.cc"],
    hdrs = ["cpu_roi_align.h"],
    deps = [
        ":bins",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu_mask_targets",
    deps = [
        ":corners",
        "//common/kernels/gpu:kernel",
        "//workloads/maskrcnn/data/coco:fine_edge",
    ],
)

gpu_kernels(
    name = "gpu_matching",
    deps = [
        ":corners",
        ":match_rule",
        "//common/kernels/gpu:kernel",
    ],
)

gpu_kernels(
    name = "gpu_nms",
    deps = [
        ":corners",
        "//common/kernels/gpu:kernel",
    ],
)

gpu_kernels(
    name = "gpu_roi_align",
    deps = [
        ":bins",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

gpu_kernels(
    name = "gpu_sampling",
    deps = [
        ":match_rule",
        "//common/base:random",
        "//common/kernels/gpu:kernel",
    ],
)

torch_library(
    name = "kernels",
    srcs = [
        "mask_targets.cc",
        "mask_targets_reference.cc",
        "matching.cc",
        "nms.cc",
        "roi_align.cc",
        "roi_align_reference.cc",
        "sampling.cc",
    ],
    hdrs = [
        "mask_targets.h",
        "matching.h",
        "nms.h",
        "roi_align.h",
        "sampling.h",
    ],
    combine = True,
    deps = [
        ":bins",
        ":corners",
        ":cpu_overlaps",
        ":cpu_roi_align",
        ":gpu_mask_targets",
        ":gpu_matching",
        ":gpu_nms",
        ":gpu_roi_align",
        ":gpu_sampling",
        ":match_rule",
        ":overlaps",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:channels_last",
        "//common/kernels:launch",
        "//third_party:abseil",
        "//workloads/maskrcnn/data/coco:fine_edge",
    ],
)

cc_library(
    name = "match_rule",
    hdrs = ["match_rule.h"],
    deps = ["//common/kernels/gpu:kernel"],
)

gpu_test(
    name = "operators_gpu_test",
    size = "medium",
    deps = [
        ":kernels",
        ":versions",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "operators_test",
    oracle = "operators_oracle.py",
    deps = [
        ":kernels",
        ":versions",
        "//common/testing:oracle",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "overlaps",
    hdrs = ["overlaps.h"],
)

torch_library(
    name = "versions",
    testonly = True,
    hdrs = ["versions.h"],
    deps = [
        "//common/device:fast_path",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//third_party:googletest",
    ],
)

gpu_kernels(
    name = "gpu_mask_logits",
    deps = [
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

torch_library(
    name = "mask_logits",
    srcs = ["mask_logits.cc"],
    hdrs = ["mask_logits.h"],
    deps = [
        ":gpu_mask_logits",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//common/kernels/bias_relu",
    ],
)

gpu_test(
    name = "mask_logits_gpu_test",
    deps = [
        ":mask_logits",
        "//common/testing:fast_path_matchers",
    ],
)
