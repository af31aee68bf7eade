load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_test(
    name = "eligibility_test",
    deps = [
        ":run",
        ":run_proto",
        "//common/train:workload",
    ],
)

torch_library(
    name = "exif_tag",
    hdrs = ["exif_tag.h"],
    visibility = ["//common:above_run"],
    deps = [
        ":run_proto",
        "//common/data:orientation",
        "//common/train:workload",
    ],
)

torch_library(
    name = "run",
    srcs = [
        "card.cc",
        "connect.cc",
        "eligibility.cc",
        "environment.cc",
        "job.cc",
        "output_folder.cc",
        "presets.cc",
        "resolve.cc",
        "run_folder.cc",
        "runtime.cc",
        "saved_config.cc",
        "sharding_choice.cc",
        "summary.cc",
    ],
    hdrs = [
        "card.h",
        "connect.h",
        "eligibility.h",
        "environment.h",
        "job.h",
        "opened_data.h",
        "output_folder.h",
        "presets.h",
        "request.h",
        "resolve.h",
        "run_folder.h",
        "runtime.h",
        "saved_config.h",
        "sharding_choice.h",
        "summary.h",
    ],
    combine = True,
    visibility = ["//common:above_run"],
    deps = [
        ":run_proto",
        ":target",
        "//common/base:exit_code",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:flags",
        "//common/base:hardware",
        "//common/base:machine",
        "//common/base:secrets",
        "//common/base:sha256",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:version",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/config",
        "//common/data:cache",
        "//common/device",
        "//common/device:cuda",
        "//common/device:fast_path",
        "//common/device:graph",
        "//common/device:precision",
        "//common/device:precision_proto",
        "//common/distributed/collectives:communicator",
        "//common/distributed/launch:discovery",
        "//common/distributed/launch:rendezvous",
        "//common/distributed/watchdog",
        "//common/formats:hardware_json",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//common/formats:workload_description",
        "//common/health:card_monitor",
        "//common/health:nvml",
        "//common/kernels:arena_allocator",
        "//common/logging:journal",
        "//common/logging:mirror",
        "//common/logging:mllog",
        "//common/logging:progress_line",
        "//common/lr:schedule",
        "//common/parallel:memory_plan",
        "//common/parallel:sharded_weights",
        "//common/parallel:sharding_proto",
        "//common/train:workload",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "run_proto",
    src = "run.proto",
    visibility = ["//common:above_run"],
    deps = [
        "//common/config:key_proto",
        "//common/device:fast_path_proto",
        "//common/device:precision_proto",
        "//common/lr:schedule_proto",
        "//common/parallel:sharding_proto",
    ],
)

cc_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    visibility = ["//common:above_run"],
    deps = [
        ":run_proto",
        "//common/base:spelling",
        "//common/base:status",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "target_test",
    deps = [
        ":run_proto",
        ":target",
        "//common/config",
        "//common/testing:status_matchers",
    ],
)
