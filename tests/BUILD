load("//tools/build:pytest.bzl", "pytest")

package(default_visibility = ["//visibility:private"])

# Each of these runs several threads or ranks, so they take turns on a small machine.
[pytest(
    name = name,
    size = "large",
    data = [
        "conftest.py",
        "//workloads/resnet",
    ] + glob(["stored/**"]),
    env = {"RESNET": "$(rootpath //workloads/resnet)"},
    tags = ["cpu:2"],
) for name in [
    "commands_test",
    "failures_test",
    "gpu_path_test",
    "mllog_test",
    "resume_test",
    "step_test",
    "torchvision_test",
    "weights_test",
]]

[pytest(
    name = name,
    size = "large",
    data = [
        "conftest.py",
        ":libcuda.so.1",
        "//tools/trainmark",
    ],
    env = {
        "FAKE_DRIVER": "$(rootpath :libcuda.so.1)",
        "TRAINMARK": "$(rootpath //tools/trainmark)",
    },
    tags = ["cpu:2"],
) for name in [
    "check_test",
    "doctor_test",
]]

cc_binary(
    name = "libcuda.so.1",
    testonly = True,
    srcs = ["fake_driver.cc"],
    linkshared = True,
)

# It needs a PyTorch wheel; see docs/bundle.md.
pytest(
    name = "bundle_test",
    size = "large",
    data = [
        "//third_party:bundle.env",
        "//tools:bundle",
    ],
    env = {
        "BUNDLE": "$(rootpath //tools:bundle)",
        "SETTINGS": "$(rootpath //third_party:bundle.env)",
    },
    env_inherit = ["TRAINMARK_LIBTORCH"],
    tags = [
        "cpu:2",
        "manual",
    ],
)
