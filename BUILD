load("//workloads:all.bzl", "WORKLOADS")

exports_files([".clang-tidy"])

filegroup(
    name = "manual",
    srcs = [
        "CHANGELOG.md",
        "README.md",
    ] + glob(["docs/*.md"]) + ["//workloads/%s:README.md" % name for name in WORKLOADS],
    visibility = ["//tools:__pkg__"],
)
