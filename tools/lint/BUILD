cc_binary(
    name = "own_code.so",
    srcs = ["own_code.cc"],
    # Clang's headers are in no module.
    features = ["-layering_check"],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = ["@trainmark_clang_headers//:headers"],
)
