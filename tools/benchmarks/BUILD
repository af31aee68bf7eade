load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//visibility:private"])

sh_binary(
    name = "coco",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath coco.py)",
        "$(rootpath //workloads/maskrcnn)",
    ],
    data = [
        "coco.py",
        "harness.py",
        "//workloads/maskrcnn",
    ],
)

sh_binary(
    name = "detection",
    testonly = True,
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath detection.py)",
        "$(rootpath //tools/trainmark)",
    ],
    data = [
        "detection.py",
        "mesh.py",
        "simulated_cluster.py",
        "//tools/trainmark",
    ],
)

sh_binary(
    name = "finetune_peer",
    srcs = ["@trainmark_oracles//:python"],
    args = ["$(rootpath finetune_peer.py)"],
    data = [
        "finetune_peer.py",
        "harness.py",
    ],
)

sh_binary(
    name = "goodput",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath goodput.py)",
        "$(rootpath //workloads/resnet)",
    ],
    data = [
        "goodput.py",
        "//workloads/resnet",
    ],
)

sh_binary(
    name = "overheads",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath overheads.py)",
        "$(rootpath //workloads/resnet)",
        "$(rootpath //tests/toy)",
    ],
    data = [
        "overheads.py",
        "//tests/toy",
        "//workloads/resnet",
    ],
)

sh_binary(
    name = "prepare",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath prepare.py)",
        "$(rootpath //workloads/dlrm)",
    ],
    data = [
        "prepare.py",
        "//workloads/dlrm",
    ],
)

sh_binary(
    name = "sharding",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath sharding.py)",
        "$(rootpath //workloads/llama)",
    ],
    data = [
        "sharding.py",
        "//workloads/llama",
    ],
)

[sh_binary(
    name = name,
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath %s.py)" % name,
        "$(rootpath //workloads/%s)" % name,
    ],
    data = [
        name + ".py",
        ":scripts",
        "//workloads/" + name,
    ],
) for name in WORKLOADS if glob(
    [name + ".py"],
    allow_empty = True,
)]

[sh_binary(
    name = name,
    srcs = ["@trainmark_oracles//:python"],
    args = ["$(rootpath %s.py)" % name] + ["$(rootpath //workloads/%s)" % each for each in WORKLOADS],
    data = [name + ".py"] + ["//workloads/" + each for each in WORKLOADS],
) for name in [
    "cost",
    "qualification",
]]

filegroup(
    name = "scripts",
    srcs = glob(
        ["*.py"],
        exclude = [
            "coco.py",
            "cost.py",
            "detection.py",
            "goodput.py",
            "mesh.py",
            "overheads.py",
            "prepare.py",
            "qualification.py",
            "sharding.py",
            "simulated_cluster.py",
            "tokenizer.py",
            "waits.py",
        ],
    ),
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
)

exports_files(
    ["cdit.py"],
    visibility = ["//workloads/video/model:__pkg__"],
)

exports_files(
    [
        "mesh.py",
        "prepare.py",
        "simulated_cluster.py",
    ],
    visibility = ["//tests:__subpackages__"],
)

sh_binary(
    name = "lora",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath lora.py)",
        "$(rootpath //workloads/llama)",
    ],
    data = [
        "harness.py",
        "lora.py",
        "lora_peer.py",
        "peer.py",
        "//workloads/llama",
    ],
)

sh_binary(
    name = "tokenizer",
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath tokenizer.py)",
        "$(rootpath //workloads/llama)",
    ],
    data = [
        "harness.py",
        "tokenizer.py",
        "//workloads/llama",
    ],
)

sh_binary(
    name = "waits",
    testonly = True,
    srcs = ["@trainmark_oracles//:python"],
    args = [
        "$(rootpath waits.py)",
        "$(rootpath //tools/trainmark)",
    ],
    data = [
        "harness.py",
        "waits.py",
        "//tools/trainmark",
    ],
)
