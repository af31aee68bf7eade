# Dependencies point down this list. The shared targets of a folder are visible to the folders before
# it, and to everything outside common/, other workspaces included. The folders that are not listed
# use no LibTorch and are visible to all.
LAYERS = [
    "train/commands",
    "train/qualify",
    "train/probe",
    "train/hooks",
    "train/loop",
    "train/run",
    "optim",
    "checkpoint",
    "parallel",
    "nn",
    "data",
    "metrics",
    "distributed",
    "kernels",
    "device",
]

package_group(
    name = "outside",
    packages = [
        "-//common/...",
        "public",
    ],
)

# The package common/train holds both the program's main(), which uses every layer, and workload.h,
# which the layers within train/ use.
[package_group(
    name = "above_" + layer.split("/")[-1],
    includes = [":outside"],
    packages = [
        "//common/testing",
        "//common/train",
        "//common/train/testing",
    ] + ["//common/%s/..." % above for above in LAYERS[:index + 1]],
) for index, layer in enumerate(LAYERS)]
