package(default_visibility = ["//visibility:private"])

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
    srcs = glob(["*.py"]),
    visibility = ["//tools:__subpackages__"],
)
