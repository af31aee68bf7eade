load("//tests:programs.bzl", "program_test")
load("//tools/build:pytest.bzl", "pytest")

program_test(
    name = "accept_test",
    needs = "MPIRUN TOY TRAINMARK",
    tags = ["no-sandbox"],
    threaded = True,
)

program_test(
    name = "benchmarks_test",
    data = [
        "//tools/benchmarks:prepare.py",
        "//tools/benchmarks:scripts",
    ],
    needs = "DLRM LLAMA VIDEO",
)

# It needs a PyTorch wheel; see docs/bundle.md.
pytest(
    name = "bundle_test",
    size = "large",
    data = [
        "//third_party:bundle.env",
        "//tools:bundle",
        "//tools:unbundled_libraries",
        "//tools:wheel",
    ],
    env = {
        "BUNDLE": "$(rootpath //tools:bundle)",
        "LIBRARIES": "$(rootpath //tools:unbundled_libraries)",
        "SETTINGS": "$(rootpath //third_party:bundle.env)",
        "WHEEL": "$(rootpath //tools:wheel)",
    },
    env_inherit = ["TRAINMARK_LIBTORCH"],
    tags = ["manual"],
    threaded = True,
)

program_test(
    name = "burn_in_test",
    needs = "TOY TRAINMARK",
    threaded = True,
)

program_test(
    name = "campaign_test",
    data = ["//tests:stored"],
    needs = "TOY TRAINMARK",
)

program_test(
    name = "cards_test",
    needs = "FAKE_NVML TOY TRAINMARK",
)

program_test(
    name = "check_test",
    needs = "FAKE_DRIVER TRAINMARK",
    threaded = True,
)

program_test(
    name = "command_line_test",
    needs = "TRAINMARK",
)

program_test(
    name = "manual_test",
    data = [
        "//:manual",
        "//tools/manual:keys",
    ],
    needs = "TRAINMARK",
)

program_test(
    name = "doctor_test",
    needs = "FAKE_DRIVER TRAINMARK",
)

program_test(
    name = "links_test",
    data = ["//tools/benchmarks:mesh.py"],
    needs = "TOY TRAINMARK",
    tags = ["no-sandbox"],
)

program_test(
    name = "results_test",
    data = ["//tests:stored"],
    needs = "RESNET TRAINMARK",
    tags = ["exclusive-if-local"],
    threaded = True,
)

program_test(
    name = "submission_test",
    needs = "IMAGINED_RUN TRAINMARK",
)

program_test(
    name = "verdict_test",
    data = [
        "//tests:stored",
        "//tools/benchmarks:simulated_cluster.py",
    ],
    needs = "TRAINMARK",
)
