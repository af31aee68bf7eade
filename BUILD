exports_files([".clang-tidy"])

filegroup(
    name = "manual",
    srcs = glob(["docs/*.md"]),
    visibility = ["//tools:__pkg__"],
)
