# Dependencies point down this list. A package's shared targets are visible to the packages before
# it and to everything outside common/, other workspaces included. Those not listed use no LibTorch
# and are visible to all.
LAYERS = [
    "train",
    "optim",
    "nn",
    "checkpoint",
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

[package_group(
    name = "above_" + layer,
    includes = [":outside"],
    packages = ["//common/train/..."] + ["//common/" + above for above in LAYERS[1:index] + ["testing"]],
) for index, layer in enumerate(LAYERS)]
