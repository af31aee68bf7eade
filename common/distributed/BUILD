load("//tools/build:cc.bzl", "cc_library", "fuzzer", "gpu_test", "torch_library", "torch_test", "unit_test")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "activity",
    srcs = ["activity.cc"],
    hdrs = ["activity.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":roll_call",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "communicator",
    srcs = [
        "agreement.cc",
        "bandwidth.cc",
        "communicator.cc",
        "gradient_reducer.cc",
        "patience.cc",
    ],
    hdrs = [
        "agreement.h",
        "bandwidth.h",
        "communicator.h",
        "gather_json.h",
        "gradient_reducer.h",
        "patience.h",
    ],
    combine = True,
    visibility = ["//common:above_distributed"],
    deps = [
        ":activity",
        ":backends",
        ":blame",
        ":launch",
        ":rendezvous",
        ":roll_call",
        ":watchdog",
        "//common/base:exceptions",
        "//common/base:median",
        "//common/base:parallel",
        "//common/base:status",
        "//common/device",
        "//common/device:emulation",
        "//common/formats:json",
        "//common/kernels:idle_clock",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "backends",
    srcs = ["backends.cc"],
    hdrs = ["backends.h"],
    local_defines = ["USE_C10D_GLOO"] + if_cuda(["USE_C10D_NCCL"]),
    tags = ["cuda"],
    deps = [
        ":rendezvous",
        "//third_party:abseil",
        "//third_party/gloo",
    ],
)

cc_library(
    name = "blame",
    srcs = ["blame.cc"],
    hdrs = ["blame.h"],
    visibility = ["//common:above_distributed"],
    deps = ["//third_party:abseil"],
)

gpu_test(
    name = "collectives_gpu_test",
    tags = ["cuda"],
    deps = [
        ":communicator",
        ":launch",
        "//common/device",
        "//common/device:graph",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "communicator_test",
    deps = [
        ":communicator",
        "//common/base:status",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "discovery",
    srcs = ["discovery.cc"],
    hdrs = ["discovery.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":host_list",
        "//common/base:machine",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "discovery_test",
    deps = [
        ":discovery",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

torch_test(
    name = "gradient_reducer_test",
    deps = [
        ":communicator",
        "//common/device:emulation",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "host_list",
    srcs = ["host_list.cc"],
    hdrs = ["host_list.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "host_list_test",
    deps = [
        ":host_list",
        "//common/testing:status_matchers",
    ],
)

cc_library(
    name = "launch",
    srcs = ["launch.cc"],
    hdrs = ["launch.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":discovery",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:stop_signals",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "launch_test",
    deps = [
        ":launch",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "rendezvous",
    srcs = ["rendezvous.cc"],
    hdrs = ["rendezvous.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":blame",
        ":launch",
        ":roll_call",
        ":sockets",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/logging:journal",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "roll_call",
    srcs = ["roll_call.cc"],
    hdrs = ["roll_call.h"],
    visibility = ["//common:above_distributed"],
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "roll_call_test",
    deps = [":roll_call"],
)

cc_library(
    name = "sockets",
    srcs = ["sockets.cc"],
    hdrs = ["sockets.h"],
    deps = [
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "watchdog",
    srcs = ["watchdog.cc"],
    hdrs = ["watchdog.h"],
    linkopts = ["-lrt"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":activity",
        ":blame",
        ":launch",
        ":rendezvous",
        ":roll_call",
        "//common/base:exceptions",
        "//common/base:periodic",
        "//common/base:status",
        "//common/base:stop_signals",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "host_list_fuzzer",
    deps = [":host_list"],
)
