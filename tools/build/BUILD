load(":precompiled_header.bzl", "precompiled_header")

package(default_visibility = ["//visibility:public"])

exports_files([
    "base_pch.h",
    "pytest.sh",
    "torch_pch.h",
])

precompiled_header(
    name = "base_pch",
    header = "base_pch.h",
)

precompiled_header(
    name = "torch_pch",
    header = "torch_pch.h",
    includes = ["base_pch.h"],
)
