load("@trainmark_sources//:targets.bzl", "GPU_TESTS")
load("//tools/build:cc.bzl", "torch_binary")

package(default_visibility = ["//visibility:private"])

# The tests of the GPU check, which are all files named *_gpu_test.cc. Each runs in a process of its own.
cc_binary(
    name = "gpu_tests",
    testonly = True,
    visibility = ["//tools:__subpackages__"],
    deps = [test + "_code" for test in GPU_TESTS],
)

torch_binary(
    name = "libraries",
    srcs = ["libraries.cc"],
    tags = ["cuda"],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//common/base:exceptions",
        "//common/base:status_macros",
        "//common/data:nvjpeg",
        "//common/device",
        "//common/device:cuda",
        "//common/device:fast_path",
        "//common/formats:json",
        "//common/kernels/pixels",
        "//third_party:abseil",
    ],
)
