load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "arguments",
    srcs = ["arguments.cc"],
    hdrs = ["arguments.h"],
    visibility = ["//common:above_train"],
    deps = [
        "//common/base:files",
        "//common/base:flag",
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
    name = "ballot",
    srcs = ["ballot.cc"],
    hdrs = ["ballot.h"],
    deps = ["//common/distributed:communicator"],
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
        "plan_command.cc",
        "predict_command.cc",
        "prepare_command.cc",
        "probe_command.cc",
        "results_command.cc",
        "train_command.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":arguments",
        ":connect",
        ":console_hook",
        ":drill",
        ":environment",
        ":evaluate",
        ":inference_bench",
        ":job",
        ":loss_window",
        ":metrics_hook",
        ":mirroring",
        ":mllog_hook",
        ":probe",
        ":profile_hook",
        ":run_folder",
        ":scoring",
        ":summary",
        ":target",
        ":trainer",
        ":training_step",
        ":utilisation",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:median",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/checkpoint",
        "//common/checkpoint:stored_state",
        "//common/checkpoint:tensor_file",
        "//common/checkpoint:weights",
        "//common/data:loader",
        "//common/device",
        "//common/device:stopwatch",
        "//common/device:trace",
        "//common/distributed:agreement",
        "//common/distributed:bandwidth",
        "//common/distributed:blame",
        "//common/distributed:gather_json",
        "//common/distributed:patience",
        "//common/formats:json",
        "//common/kernels:choice",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//common/logging:stragglers",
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
        ":job",
        ":presets",
        ":run_proto",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//common/distributed:agreement",
        "//common/distributed:communicator",
        "//common/distributed:rendezvous",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "console_hook",
    srcs = ["console_hook.cc"],
    hdrs = ["console_hook.h"],
    deps = [
        ":hook",
        "//common/base:parallel",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//common/logging:terminal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "drill",
    srcs = ["drill.cc"],
    hdrs = ["drill.h"],
    deps = [
        ":run_proto",
        "//common/device",
    ],
)

torch_library(
    name = "environment",
    srcs = ["environment.cc"],
    hdrs = ["environment.h"],
    deps = [
        ":run_folder",
        "//common/base:machine",
        "//common/device",
        "//common/device:cuda",
        "//common/distributed:communicator",
        "//common/distributed:gather_json",
        "//common/formats:hardware_json",
        "//common/formats:json",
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
        "//common/base:exceptions",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/data:loader",
        "//common/device:trace",
        "//common/distributed:communicator",
        "//common/distributed:patience",
        "//common/formats:json",
        "//common/logging:progress_line",
        "//common/optim:precision",
        "//common/samplers:distributed_sampler",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "evaluate_test",
    deps = [
        ":evaluate",
        "//common/base:status",
        "//common/testing:ranks",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "hook",
    hdrs = ["hook.h"],
    deps = [
        ":evaluate",
        "//common/logging:meter",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "job",
    srcs = ["job.cc"],
    hdrs = ["job.h"],
    visibility = ["//tests:__pkg__"],
    deps = [
        ":arguments",
        ":environment",
        ":presets",
        ":run_folder",
        ":run_proto",
        ":saved_config",
        ":workload",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/config",
        "//common/data:batch",
        "//common/data:dataset",
        "//common/data:loader",
        "//common/device",
        "//common/distributed:agreement",
        "//common/distributed:communicator",
        "//common/distributed:patience",
        "//common/kernels:arena_allocator",
        "//common/kernels:choice",
        "//common/logging:journal",
        "//common/optim:precision",
        "//common/optim:precision_proto",
        "//common/samplers:distributed_sampler",
        "//common/samplers:grouped_sampler",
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
        "//common/base:status_macros",
        "//common/distributed:agreement",
        "//common/distributed:blame",
        "//common/distributed:communicator",
        "//common/logging:meter",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "metrics_hook",
    srcs = ["metrics_hook.cc"],
    hdrs = ["metrics_hook.h"],
    deps = [
        ":hook",
        ":job",
        ":run_folder",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:periodic",
        "//common/base:status_macros",
        "//common/data:png",
        "//common/formats:json",
        "//common/logging:deferred_file",
        "//common/logging:dllogger",
        "//common/logging:tensorboard",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "mirroring",
    srcs = ["mirroring.cc"],
    hdrs = ["mirroring.h"],
    deps = [
        ":job",
        ":presets",
        ":run_folder",
        ":saved_config",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:periodic",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:weights",
        "//common/distributed:patience",
        "//common/distributed:watchdog",
        "//common/logging:mirror",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "mllog_hook",
    srcs = ["mllog_hook.cc"],
    hdrs = ["mllog_hook.h"],
    visibility = ["//tests:__pkg__"],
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
    name = "output_folder",
    srcs = ["output_folder.cc"],
    hdrs = ["output_folder.h"],
    visibility = ["//common:above_train"],
    deps = [
        ":run_folder",
        ":run_proto",
        ":workload",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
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
    name = "probe",
    srcs = ["probe.cc"],
    hdrs = ["probe.h"],
    deps = [
        ":drill",
        ":job",
        ":step_timer",
        ":training_step",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/data:loader",
        "//common/distributed:communicator",
        "//common/kernels:choice",
        "//common/logging:stragglers",
        "//common/samplers:sampler",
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
        ":job",
        ":presets",
        ":rank_main",
        ":resolve",
        ":run_folder",
        ":run_proto",
        ":summary",
        ":workload",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed:discovery",
        "//common/distributed:launch",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "rank_main",
    srcs = ["rank_main.cc"],
    hdrs = ["rank_main.h"],
    deps = [
        ":commands",
        ":connect",
        ":job",
        ":summary",
        "//common/base:exceptions",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/device",
        "//common/distributed:launch",
        "//common/distributed:rendezvous",
        "//common/distributed:watchdog",
        "//common/logging:journal",
        "//common/logging:terminal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "resolve",
    srcs = ["resolve.cc"],
    hdrs = ["resolve.h"],
    visibility = ["//common:above_train"],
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
        "//common/logging:mirror",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "run_folder",
    srcs = ["run_folder.cc"],
    hdrs = ["run_folder.h"],
    visibility = ["//common:above_train"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:weights",
        "//common/formats:run_files",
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
    name = "saver",
    srcs = ["saver.cc"],
    hdrs = ["saver.h"],
    deps = [
        ":evaluate",
        ":job",
        "//common/base:machine",
        "//common/base:status_macros",
        "//common/checkpoint:collection",
        "//common/checkpoint:manifest_proto",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/checkpoint:writer",
        "//common/device:trace",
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
    name = "step_timer",
    srcs = ["step_timer.cc"],
    hdrs = ["step_timer.h"],
    deps = [
        "//common/base:machine",
        "//common/device:cuda",
        "//common/device:stopwatch",
        "//common/distributed:communicator",
        "//common/kernels:idle_clock",
        "//common/logging:meter",
        "//common/logging:progress_line",
        "//common/logging:stragglers",
    ],
)

torch_library(
    name = "straggler_watch",
    srcs = ["straggler_watch.cc"],
    hdrs = ["straggler_watch.h"],
    deps = [
        ":job",
        "//common/formats:json",
        "//common/logging:progress_line",
        "//common/logging:stragglers",
        "//third_party:abseil",
    ],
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
        "//common/base:exit_code",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:status_macros",
        "//common/checkpoint:weights",
        "//common/device:cuda",
        "//common/distributed:patience",
        "//common/distributed:watchdog",
        "//common/formats:json",
        "//common/formats:json_parser",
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
        ":ballot",
        ":evaluate",
        ":hook",
        ":job",
        ":loss_window",
        ":run_folder",
        ":saved_config",
        ":saver",
        ":step_timer",
        ":straggler_watch",
        ":target",
        ":training_step",
        ":workload",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/data:loader",
        "//common/device",
        "//common/distributed:blame",
        "//common/distributed:watchdog",
        "//common/lr:schedule",
        "//common/metrics:merge",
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
        "//common/distributed:activity",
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
    name = "utilisation",
    srcs = ["utilisation.cc"],
    hdrs = ["utilisation.h"],
    visibility = ["//common:above_train"],
    deps = [
        ":job",
        "//common/device:stopwatch",
        "//common/formats:json",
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
        "//common/kernels:choice",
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

torch_library(
    name = "inference_bench",
    srcs = ["inference_bench.cc"],
    hdrs = ["inference_bench.h"],
    deps = [
        ":job",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/device",
        "//common/formats:json",
        "//common/optim:precision",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//third_party:abseil",
    ],
)
