FUZZERS = [
    "//common/checkpoint:manifest_fuzzer",
    "//common/distributed:host_list_fuzzer",
    "//common/formats:pickle_fuzzer",
    "//common/formats:safetensors_fuzzer",
    "//tools/trainmark/results:log_fuzzer",
    "//workloads/dlrm/data:npy_fuzzer",
    "//workloads/dlrm/data:prepared_fuzzer",
    "//workloads/dlrm/data:row_fuzzer",
    "//workloads/maskrcnn/coco:annotations_fuzzer",
    "//workloads/video/data:poses_fuzzer",
]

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
