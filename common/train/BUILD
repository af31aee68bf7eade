load("//tools/build:cc.bzl", "torch_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "arguments",
    srcs = ["arguments.cc"],
    hdrs = ["arguments.h"],
    deps = [
        "//common/base:files",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "arguments_test",
    deps = [
        ":arguments",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "captured_step",
    srcs = ["captured_step.cc"],
    hdrs = ["captured_step.h"],
    deps = [
        ":workload",
        "//common/data:batch",
        "//common/device:graph",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "commands",
    srcs = [
        "bench_command.cc",
        "eval_command.cc",
        "export_command.cc",
        "predict_command.cc",
        "prepare_command.cc",
        "train_command.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":arguments",
        ":console_hook",
        ":evaluate",
        ":job",
        ":loss_window",
        ":mllog_hook",
        ":profile_hook",
        ":scoring",
        ":summary",
        ":target",
        ":trainer",
        ":training_step",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:stored_state",
        "//common/checkpoint:tensor_file",
        "//common/checkpoint:weights",
        "//common/data:loader",
        "//common/device",
        "//common/device:stopwatch",
        "//common/device:trace",
        "//common/formats:json",
        "//common/kernels:choice",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//common/lr:schedule",
        "//common/optim:precision",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "connect",
    srcs = ["connect.cc"],
    hdrs = ["connect.h"],
    deps = [
        ":run_proto",
        "//common/base:status",
        "//common/distributed:communicator",
        "//common/distributed:launch",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "console_hook",
    srcs = ["console_hook.cc"],
    hdrs = ["console_hook.h"],
    deps = [
        ":hook",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "evaluate",
    srcs = ["evaluate.cc"],
    hdrs = ["evaluate.h"],
    deps = [
        ":job",
        ":workload",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/data:loader",
        "//common/device:trace",
        "//common/logging:progress_line",
        "//common/optim:precision",
        "//common/samplers:distributed_sampler",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "hook",
    hdrs = ["hook.h"],
    deps = [
        ":evaluate",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "job",
    srcs = ["job.cc"],
    hdrs = ["job.h"],
    deps = [
        ":arguments",
        ":presets",
        ":run_folder",
        ":run_proto",
        ":saved_config",
        ":workload",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/config",
        "//common/data:batch",
        "//common/data:dataset",
        "//common/data:loader",
        "//common/device",
        "//common/distributed:communicator",
        "//common/kernels:arena_allocator",
        "//common/kernels:choice",
        "//common/logging:journal",
        "//common/optim:precision",
        "//common/optim:precision_proto",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "loss_window",
    srcs = ["loss_window.cc"],
    hdrs = ["loss_window.h"],
    deps = [
        ":workload",
        "//common/distributed:communicator",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "mllog_hook",
    srcs = ["mllog_hook.cc"],
    hdrs = ["mllog_hook.h"],
    deps = [
        ":hook",
        ":job",
        ":run_folder",
        ":run_proto",
        ":workload",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "presets",
    srcs = ["presets.cc"],
    hdrs = ["presets.h"],
    deps = [
        ":run_proto",
        ":workload",
        "//common/base:files",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "profile_hook",
    srcs = ["profile_hook.cc"],
    hdrs = ["profile_hook.h"],
    deps = [
        ":hook",
        ":job",
        ":run_folder",
        ":run_proto",
        "//common/base:files",
        "//common/base:status_macros",
        "//common/device:trace",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "program",
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    visibility = ["//common:above_train"],
    deps = [
        ":arguments",
        ":commands",
        ":connect",
        ":job",
        ":presets",
        ":resolve",
        ":run_folder",
        ":run_proto",
        ":summary",
        ":workload",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/device",
        "//common/distributed:communicator",
        "//common/distributed:launch",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "resolve",
    srcs = ["resolve.cc"],
    hdrs = ["resolve.h"],
    deps = [
        ":arguments",
        ":presets",
        ":run_folder",
        ":run_proto",
        ":saved_config",
        ":target",
        ":workload",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "run_folder",
    srcs = ["run_folder.cc"],
    hdrs = ["run_folder.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:weights",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "run_proto",
    src = "run.proto",
    visibility = ["//common:above_train"],
    deps = [
        "//common/config:key_proto",
        "//common/kernels:choice_proto",
        "//common/lr:schedule_proto",
        "//common/optim:precision_proto",
    ],
)

torch_library(
    name = "saved_config",
    srcs = ["saved_config.cc"],
    hdrs = ["saved_config.h"],
    deps = [
        ":presets",
        ":run_folder",
        ":run_proto",
        ":workload",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:weights",
        "//common/config",
        "//common/config:text_format",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "scoring",
    srcs = ["scoring.cc"],
    hdrs = ["scoring.h"],
    deps = [
        ":hook",
        ":job",
        ":presets",
        ":run_proto",
        ":workload",
        "//common/config",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "step_suite",
    testonly = True,
    srcs = ["step_suite.cc"],
    hdrs = ["step_suite.h"],
    visibility = ["//common:above_train"],
    deps = [
        ":arguments",
        ":connect",
        ":job",
        ":resolve",
        ":run_proto",
        ":training_step",
        ":workload",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/config",
        "//common/device:tape",
        "//common/distributed:communicator",
        "//common/distributed:launch",
        "//common/logging:journal",
        "//common/testing:gpu",
        "//common/testing:status_matchers",
        "//third_party:abseil",
        "//third_party:googletest",
    ],
    alwayslink = True,
)

torch_library(
    name = "summary",
    srcs = ["summary.cc"],
    hdrs = ["summary.h"],
    deps = [
        ":evaluate",
        ":job",
        ":run_folder",
        ":run_proto",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:status_macros",
        "//common/checkpoint:weights",
        "//common/device:cuda",
        "//common/formats:json",
        "//common/kernels:choice",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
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
        "//common/config:text_format",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "trainer",
    srcs = ["trainer.cc"],
    hdrs = ["trainer.h"],
    deps = [
        ":evaluate",
        ":hook",
        ":job",
        ":loss_window",
        ":run_folder",
        ":saved_config",
        ":target",
        ":training_step",
        ":workload",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:manifest_proto",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/data:loader",
        "//common/device",
        "//common/device:trace",
        "//common/lr:schedule",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "training_step",
    srcs = ["training_step.cc"],
    hdrs = ["training_step.h"],
    deps = [
        ":captured_step",
        ":job",
        ":workload",
        "//common/base:arena",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/data:batch",
        "//common/device:trace",
        "//common/distributed:gradient_reducer",
        "//common/kernels:choice",
        "//common/optim:loss_scaler",
        "//common/optim:optimizer",
        "//common/optim:precision",
        "//common/optim:step_state",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "workload",
    hdrs = ["workload.h"],
    visibility = ["//common:above_train"],
    deps = [
        "//common/base:files",
        "//common/checkpoint:state",
        "//common/config",
        "//common/data:batch",
        "//common/data:dataset",
        "//common/distributed:communicator",
        "//common/formats:json",
        "//common/logging:journal",
        "//common/logging:mllog",
        "//common/logging:progress_line",
        "//common/lr:schedule",
        "//common/optim:optimizer",
        "//common/optim:step_state",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)
