load("//workloads:all.bzl", "WORKLOADS")

exports_files([".clang-tidy"])

filegroup(
    name = "manual",
    srcs = [
        "CHANGELOG.md",
        "README.md",
    ] + glob(["docs/**"]) + ["//workloads/%s:README.md" % name for name in WORKLOADS],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__pkg__",
    ],
)
