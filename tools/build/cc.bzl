"""C++ targets. The torch_ forms link LibTorch and compile with its precompiled header."""

_PCH = Label("//tools/build:torch_pch")

def _with_torch(kwargs):
    return kwargs | {
        "additional_compiler_inputs": [_PCH, Label("//tools/build:torch_pch.h")],
        "copts": kwargs.get("copts", []) + ["-include-pch", "$(location %s)" % _PCH],
        "deps": kwargs.get("deps", []) + [Label("//third_party:libtorch")],
    }

def torch_library(name, **kwargs):
    """A cc_library that uses LibTorch."""
    native.cc_library(name = name, **_with_torch(kwargs))

def torch_binary(name, srcs, deps, **kwargs):
    """A cc_binary that uses LibTorch."""

    # cc_binary and cc_test cannot take a precompiled header as an input, so a library holds the code.
    torch_library(name = name + "_code", srcs = srcs, deps = deps, alwayslink = True)
    native.cc_binary(name = name, deps = [name + "_code"], **kwargs)

def unit_test(name, deps, size = "small", **kwargs):
    """A GoogleTest program made from <name>.cc."""
    native.cc_test(
        name = name,
        size = size,
        srcs = [name + ".cc"],
        deps = deps + [Label("//third_party:googletest")],
        **kwargs
    )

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
        python = Label("@oracles//:python")
        kwargs["data"] = kwargs.get("data", []) + [oracle, python]
        kwargs["env"] = {"ORACLE": "$(rootpath %s)" % oracle, "PYTHON": "$(rootpath %s)" % python}

    torch_library(
        name = name + "_code",
        testonly = True,
        srcs = [name + ".cc"],
        deps = deps + [Label("//third_party:googletest")],
        alwayslink = True,
        visibility = code_visibility,
    )
    native.cc_test(name = name, size = size, deps = [name + "_code"], **kwargs)

def gpu_test(name, deps, **kwargs):
    """A torch_test of GPU code, which runs on the CPU and, once //tools/probes lists it, in the GPU check."""
    torch_test(name, deps, code_visibility = [Label("//tools/probes:__pkg__")], **kwargs)
