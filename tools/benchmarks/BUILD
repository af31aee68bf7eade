package(default_visibility = ["//visibility:private"])

sh_binary(
    name = "overheads",
    srcs = ["@oracles//:python"],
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
    name = "resnet",
    srcs = ["@oracles//:python"],
    args = [
        "$(rootpath resnet.py)",
        "$(rootpath //workloads/resnet)",
    ],
    data = [
        "resnet.py",
        ":scripts",
        "//workloads/resnet",
    ],
)

filegroup(
    name = "scripts",
    srcs = glob(
        ["*.py"],
        exclude = ["overheads.py"],
    ),
    visibility = ["//tools:__subpackages__"],
)
