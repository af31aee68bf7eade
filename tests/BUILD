load("//tools/build:cc.bzl", "torch_binary")
load("//tools/build:pytest.bzl", "pytest")
load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//visibility:private"])

filegroup(
    name = "helpers",
    srcs = [
        "clicks.py",
        "conftest.py",
        "hosts.py",
        "launchers.py",
        "processes.py",
    ],
)

# These test threads, or the cores that ranks are bound to.
THREADED = [
    "check_test",
    "cluster_test",
    "interruption_test",
    "launchers_test",
    "results_test",
    "resume_test",
    "stragglers_test",
    "torchvision_test",
]

# For a test that depends on how ranks keep pace.
ALONE = ["exclusive-if-local"]

[pytest(
    name = name,
    size = "large",
    data = [
        ":helpers",
        "//workloads/dlrm",
        "//workloads/resnet",
    ] + glob(["stored/**"]),
    env = {
        "DLRM": "$(rootpath //workloads/dlrm)",
        "RESNET": "$(rootpath //workloads/resnet)",
    },
    threaded = name in THREADED,
) for name in [
    "commands_test",
    "criteo_test",
    "dlrm_test",
    "failures_test",
    "gpu_path_test",
    "mllog_test",
    "pytorch_files_test",
    "resume_test",
    "step_test",
    "torchvision_test",
    "weights_test",
]]

[pytest(
    name = name,
    size = "large",
    data = [
        "mllog_test.py",
        "scenes.py",
        ":helpers",
        "//workloads/maskrcnn",
        "//workloads/resnet",
    ] + glob(["stored/**"]),
    env = {
        "MASKRCNN": "$(rootpath //workloads/maskrcnn)",
        "RESNET": "$(rootpath //workloads/resnet)",
    },
) for name in [
    "coco_test",
    "maskrcnn_test",
    "maskrcnn_weights_test",
]]

[pytest(
    name = name,
    size = "large",
    data = [
        "footage.py",
        ":helpers",
        "//workloads/video",
        "//workloads/video:mllog_rules.yaml",
        "@trainmark_ffmpeg//:ffmpeg",
    ] + glob(["stored/**"]),
    env = {
        "FFMPEG": "$(rootpath @trainmark_ffmpeg//:ffmpeg)",
        "VIDEO": "$(rootpath //workloads/video)",
    },
) for name in [
    "video_data_test",
    "video_test",
]]

[pytest(
    name = name,
    size = "large",
    data = [
        "footage.py",
        ":helpers",
        "//tests/toy",
        "//tools/slurm:train.sbatch",
        "//workloads/resnet",
        "//workloads/video",
        "@trainmark_cluster//:mpirun",
        "@trainmark_cluster//:rclone",
        "@trainmark_ffmpeg//:ffmpeg",
    ],
    env = {
        "MPIRUN": "$(rootpath @trainmark_cluster//:mpirun)",
        "RCLONE": "$(rootpath @trainmark_cluster//:rclone)",
        "RESNET": "$(rootpath //workloads/resnet)",
        "SBATCH": "$(rootpath //tools/slurm:train.sbatch)",
        "FFMPEG": "$(rootpath @trainmark_ffmpeg//:ffmpeg)",
        "VIDEO": "$(rootpath //workloads/video)",
        "TOY": "$(rootpath //tests/toy)",
    },
    tags = tags,
    threaded = name in THREADED,
) for name, tags in {
    "checkpoints_test": [],
    # These two make namespaces of their own, and run Debian's programs in them as root.
    "cluster_test": ["no-sandbox"],
    "interruption_test": [],
    "launchers_test": ["no-sandbox"],
    "logs_test": [],
    "scoring_test": [],
    "stragglers_test": ALONE,
    "watchdog_test": [],
}.items()]

[pytest(
    name = name,
    size = "large",
    data = [
        ":helpers",
        ":libcuda.so.1",
        "//tools/trainmark",
    ],
    env = {
        "FAKE_DRIVER": "$(rootpath :libcuda.so.1)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
    threaded = name in THREADED,
) for name in [
    "check_test",
    "doctor_test",
]]

[pytest(
    name = name,
    size = "large",
    data = [
        "mllog_test.py",
        ":helpers",
        ":imagined_run",
        "//tools/trainmark",
        "//workloads/resnet",
    ] + glob(["stored/**"]),
    env = {
        "IMAGINED_RUN": "$(rootpath :imagined_run)",
        "RESNET": "$(rootpath //workloads/resnet)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
    tags = ALONE if name == "results_test" else [],
    threaded = name in THREADED,
) for name in [
    "campaign_test",
    "results_test",
    "submission_test",
]]

pytest(
    name = "accept_test",
    size = "large",
    data = [
        ":helpers",
        "//tools/trainmark",
        "@trainmark_cluster//:mpirun",
    ],
    env = {
        "MPIRUN": "$(rootpath @trainmark_cluster//:mpirun)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
    tags = ["no-sandbox"],
    threaded = True,
)

pytest(
    name = "benchmarks_test",
    size = "large",
    data = [
        ":helpers",
        "//tools/benchmarks:scripts",
        "//workloads/dlrm",
        "//workloads/video",
    ],
    env = {
        "DLRM": "$(rootpath //workloads/dlrm)",
        "VIDEO": "$(rootpath //workloads/video)",
    },
)

[pytest(
    name = name,
    size = "large",
    data = [
        ":helpers",
        "//tests/toy",
        "//tools/benchmarks:scripts",
        "//tools/trainmark",
    ] + ["//workloads/" + workload for workload in WORKLOADS] + glob(["stored/**"]),
    env = {workload.upper(): "$(rootpath //workloads/%s)" % workload for workload in WORKLOADS} | {
        "TOY": "$(rootpath //tests/toy)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
) for name in [
    "cost_test",
    "qualify_test",
]]

pytest(
    name = "verdict_test",
    data = [
        ":helpers",
        "//tools/benchmarks:simulated_cluster.py",
        "//tools/trainmark",
    ] + glob(["stored/**"]),
    env = {"TRAINMARK": "$(rootpath //tools/trainmark)"},
)

pytest(
    name = "limits_test",
    data = [
        ":helpers",
        "//tools/trainmark",
        "//workloads/dlrm",
        "//workloads/maskrcnn",
        "//workloads/resnet",
    ],
    env = {
        "DLRM": "$(rootpath //workloads/dlrm)",
        "MASKRCNN": "$(rootpath //workloads/maskrcnn)",
        "RESNET": "$(rootpath //workloads/resnet)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
)

# It starts a Bazel of its own, which shares the cache.
pytest(
    name = "outside_test",
    size = "enormous",
    data = [
        ":helpers",
        "@trainmark_sources//:trainmark-source.tar.gz",
    ],
    env = {"SOURCES": "$(rootpath @trainmark_sources//:trainmark-source.tar.gz)"},
    env_inherit = ["TRAINMARK_CACHE"],
    tags = ["no-sandbox"],
    threaded = True,
)

torch_binary(
    name = "imagined_run",
    srcs = ["imagined_run.cc"],
    deps = [
        "//common/base:machine",
        "//common/base:parallel",
        "//common/train:arguments",
        "//common/train:hooks",
        "//common/train:run",
        "//third_party:abseil",
        "//workloads/resnet:workload",
    ],
)

cc_binary(
    name = "libcuda.so.1",
    testonly = True,
    srcs = ["fake_driver.cc"],
    linkshared = True,
)

cc_binary(
    name = "no_flock.so",
    testonly = True,
    srcs = ["no_flock.cc"],
    linkshared = True,
)

[pytest(
    name = name,
    size = "large",
    data = [
        "footage.py",
        "mllog_test.py",
        "scenes.py",
        ":helpers",
        ":no_flock.so",
        "//tests/toy",
        "//tools/trainmark",
        "@trainmark_cluster//:rclone",
        "@trainmark_ffmpeg//:ffmpeg",
    ] + ["//workloads/" + workload for workload in WORKLOADS] + glob(["stored/**"]),
    env = {workload.upper(): "$(rootpath //workloads/%s)" % workload for workload in WORKLOADS} | {
        "FFMPEG": "$(rootpath @trainmark_ffmpeg//:ffmpeg)",
        "NO_FLOCK": "$(rootpath :no_flock.so)",
        "RCLONE": "$(rootpath @trainmark_cluster//:rclone)",
        "TOY": "$(rootpath //tests/toy)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
) for name in [
    "caches_test",
    "eligibility_test",
    "odd_data_test",
    "orientation_test",
    "user_files_test",
]]

# It needs a PyTorch wheel; see docs/bundle.md.
pytest(
    name = "bundle_test",
    size = "large",
    data = [
        "//third_party:bundle.env",
        "//tools:bundle",
        "//tools:unbundled_libraries",
    ],
    env = {
        "BUNDLE": "$(rootpath //tools:bundle)",
        "LIBRARIES": "$(rootpath //tools:unbundled_libraries)",
        "SETTINGS": "$(rootpath //third_party:bundle.env)",
    },
    env_inherit = ["TRAINMARK_LIBTORCH"],
    tags = ["manual"],
    threaded = True,
)
