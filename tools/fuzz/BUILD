load("@trainmark_sources//:targets.bzl", "FUZZERS")

# tools/bazel run --config=fuzz //tools/fuzz
sh_binary(
    name = "fuzz",
    testonly = True,
    srcs = ["@trainmark_oracles//:python"],
    args = ["$(rootpath fuzz.py)"] + ["--fuzzer=$(rootpath %s)" % label for label in FUZZERS],
    data = FUZZERS + [
        "fuzz.py",
        "seeds.py",
    ],
    tags = ["manual"],
)
