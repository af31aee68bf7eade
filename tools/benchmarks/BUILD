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
        "resnet_peer.py",
        "//workloads/resnet",
    ],
)
