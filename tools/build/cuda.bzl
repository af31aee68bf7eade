"""Targets that differ between the CPU build and --config=cuda."""

load(":flag.bzl", "FlagInfo")
load(":roots.bzl", "include_roots")

def if_cuda(value, otherwise = []):
    """`value` under --config=cuda."""
    return select({
        Label("//third_party:cpu_build"): otherwise,
        Label("//third_party:cuda_build"): value,
    })

def _cuda_object_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pic.o")
    architectures = ctx.attr._architectures[FlagInfo].value
    code = ["-gencode=arch=compute_{0},code=sm_{0}".format(name) for name in architectures]

    # The driver compiles this for cards that are newer than all of them.
    code.append("-gencode=arch=compute_{0},code=compute_{0}".format(architectures[-1]))
    headers = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps]
    ctx.actions.run(
        executable = ctx.file._nvcc,
        arguments = code + ["-I" + root for root in include_roots(ctx.label)] + [
            "-std=c++20",
            "-O3",
            "--expt-relaxed-constexpr",
            "-Xcompiler=-fPIC",
            "--Werror=all-warnings",
            "-Xptxas=--warn-on-spills,--warn-on-local-memory-usage",
            "-c",
            ctx.file.src.path,
            "-o",
            output.path,
        ],
        use_default_shell_env = True,
        inputs = depset([ctx.file.src] + ctx.files.hdrs, transitive = headers),
        outputs = [output],
        mnemonic = "CudaCompile",
        progress_message = "Compiling " + ctx.file.src.short_path,
    )
    return [DefaultInfo(files = depset([output]))]

_cuda_object = rule(_cuda_object_impl, attrs = {
    "deps": attr.label_list(providers = [CcInfo]),
    "hdrs": attr.label_list(allow_files = [".h"]),
    "src": attr.label(allow_single_file = [".cu"]),
    "_architectures": attr.label(default = "//third_party:cuda_architectures"),
    "_nvcc": attr.label(default = "//third_party:nvcc", allow_single_file = True),
})

def gpu_kernels(name, deps = [], **kwargs):
    """The kernels in <name>.h. Under --config=cuda, nvcc compiles them for the GPU from <name>.cu."""
    _cuda_object(
        name = name + "_cuda",
        src = name + ".cu",
        hdrs = [name + ".h"],
        deps = deps + [Label("//common/kernels/gpu:entry")],
        tags = ["manual"],
    )
    native.cc_library(
        name = name,
        srcs = if_cuda([name + "_cuda"]),
        hdrs = [name + ".h"],
        deps = deps + if_cuda([Label("//third_party:cuda_runtime")]),
        **kwargs
    )
