"""C++ targets, which compile with a precompiled header. The torch_ forms link LibTorch."""

load(":combine.bzl", "combined_source")

# Each is a precompiled header, followed by the files that it was made from.
_BASE_PCH = [Label("//tools/build:base_pch"), Label("//tools/build:base_pch.h")]
_TORCH_PCH = [Label("//tools/build:torch_pch"), Label("//tools/build:torch_pch.h")] + _BASE_PCH[1:]

def _library(name, pch, srcs = [], copts = [], combine = False, **kwargs):
    if combine:
        combined_source(
            name = name + "_combined",
            srcs = [file for file in srcs if file.endswith(".cc")],
            testonly = kwargs.get("testonly"),
            visibility = ["//visibility:private"],
        )
        srcs = [name + "_combined"] + [file for file in srcs if not file.endswith(".cc")]
    native.cc_library(
        name = name,
        srcs = srcs,
        additional_compiler_inputs = pch,
        copts = copts + ["-include-pch", "$(location %s)" % pch[0]],
        linkstatic = True,
        **kwargs
    )

def cc_library(name, **kwargs):
    """A library that does without LibTorch.

    Args:
      name: of the library.
      **kwargs: for Bazel's cc_library, and `combine`. With that, its .cc files are compiled as one,
        so the names in their anonymous namespaces must differ.
    """
    _library(name, _BASE_PCH, **kwargs)

def torch_library(name, deps = [], **kwargs):
    """A cc_library that uses LibTorch."""
    _library(name, _TORCH_PCH, deps = deps + [Label("//third_party:libtorch")], **kwargs)

def torch_binary(name, srcs, deps, **kwargs):
    """A cc_binary that uses LibTorch."""

    # cc_binary and cc_test cannot take a precompiled header as an input, so a library holds the code.
    torch_library(name = name + "_code", srcs = srcs, deps = deps, alwayslink = True)
    native.cc_binary(name = name, deps = [name + "_code"], **kwargs)

def _test_code(name, deps):
    return {
        "alwayslink": True,
        # Optimizing a test more than doubles the time to compile it. Clang would refuse a header that
        # was precompiled for another level, though that changes nothing in it.
        "copts": ["-O0", "-Xclang", "-fno-validate-pch"],
        "deps": deps + [Label("//third_party:googletest")],
        "srcs": [name + ".cc"],
        "testonly": True,
    }

def unit_test(name, deps, size = "small", **kwargs):
    """A GoogleTest program made from <name>.cc."""
    cc_library(name = name + "_code", **_test_code(name, deps))
    native.cc_test(name = name, size = size, deps = [name + "_code"], **kwargs)

def torch_test(name, deps, oracle = None, size = "small", code_visibility = None, **kwargs):
    """A unit_test that uses LibTorch.

    Args:
      name: of the test and of its .cc file.
      deps: its libraries.
      oracle: a Python script for //common/testing:oracle to run.
      size: Bazel's test size.
      code_visibility: of <name>_code, the library that holds its tests.
      **kwargs: for cc_test.
    """
    if oracle:
        python = Label("@trainmark_oracles//:python")
        kwargs["data"] = kwargs.get("data", []) + [oracle, python]
        kwargs["env"] = {"ORACLE": "$(rootpath %s)" % oracle, "PYTHON": "$(rootpath %s)" % python}

    tags = kwargs.get("tags", [])
    torch_library(name = name + "_code", tags = tags, visibility = code_visibility, **_test_code(name, deps))
    native.cc_test(name = name, size = size, deps = [name + "_code"], **kwargs)

def gpu_test(name, deps, **kwargs):
    """A torch_test of GPU code, named *_gpu_test. It runs on the CPU, and on a card in the GPU check."""
    torch_test(name, deps, code_visibility = [Label("//tools/probes:__pkg__")], **kwargs)

def fuzzer(name, deps):
    """A libFuzzer program made from <name>.cc. It always compiles, and links under --config=fuzz."""
    cc_library(
        name = name + "_code",
        testonly = True,
        srcs = [name + ".cc"],
        deps = deps + [Label("//common/testing:fuzzing"), Label("//third_party:abseil")],
        alwayslink = True,
    )
    native.cc_binary(
        name = name,
        testonly = True,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        visibility = [Label("//tools/fuzz:__pkg__")],
        deps = [name + "_code"],
    )
