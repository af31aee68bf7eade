load("//tests:programs.bzl", "program_test")

program_test(
    name = "checkpoints_test",
    needs = "TOY",
)

program_test(
    name = "commands_test",
    needs = "DLRM RESNET",
)

program_test(
    name = "cost_test",
    data = ["//tools/benchmarks:scripts"],
    needs = "DLRM LLAMA MASKRCNN RESNET VIDEO",
)

program_test(
    name = "eligibility_test",
    needs = "DLRM MASKRCNN RESNET",
)

program_test(
    name = "failures_test",
    needs = "MPIRUN RESNET",
)

program_test(
    name = "gpu_path_test",
    needs = "RESNET",
)

program_test(
    name = "interruption_test",
    needs = "RESNET TOY",
    threaded = True,
)

program_test(
    name = "limits_test",
    needs = "DLRM MASKRCNN RESNET TRAINMARK",
)

program_test(
    name = "logs_test",
    needs = "RCLONE RESNET TOY",
)

program_test(
    name = "mllog_test",
    needs = "DLRM RESNET",
)

# It starts a Bazel of its own, which shares the cache.
program_test(
    name = "outside_test",
    size = "enormous",
    env_inherit = ["TRAINMARK_CACHE"],
    needs = "SOURCES",
    tags = ["no-sandbox"],
    threaded = True,
)

program_test(
    name = "pytorch_files_test",
    needs = "RESNET",
)

program_test(
    name = "qualify_test",
    data = ["//tests:stored"],
    needs = "RESNET TOY TRAINMARK",
)

program_test(
    name = "resume_test",
    data = ["//tests:stored"],
    needs = "RESNET",
    threaded = True,
)

program_test(
    name = "deferred_metrics_test",
    needs = "TOY",
)

program_test(
    name = "sharding_test",
    needs = "LLAMA RESNET VIDEO",
)

program_test(
    name = "step_test",
    needs = "RESNET TOY VIDEO",
)

program_test(
    name = "user_files_test",
    needs = "DLRM FFMPEG MASKRCNN RCLONE RESNET TOY TRAINMARK VIDEO",
)

program_test(
    name = "weights_test",
    needs = "RESNET",
)

program_test(
    name = "fp8_test",
    needs = "LLAMA RESNET VIDEO",
)

program_test(
    name = "restart_test",
    needs = "TOY",
)
