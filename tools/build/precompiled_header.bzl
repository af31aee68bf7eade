"""Precompiles a header with the flags that its users are compiled with."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load(":compile_flags.bzl", "ENVIRONMENT", "compile_command")
load(":roots.bzl", "include_roots")

OutlineInfo = provider(
    "The precompiled header without its functions' bodies, which a linter would walk for nothing.",
    fields = ["file"],
)

def _precompile(ctx, suffix, extra_flags):
    output = ctx.actions.declare_file(ctx.label.name + suffix)
    compiler, flags = compile_command(
        ctx,
        quote_include_directories = depset(include_roots(ctx.label)),
    )
    ctx.actions.run(
        executable = compiler,
        arguments = flags + extra_flags + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-xc++-header",
            ctx.file.header.path,
            "-o",
            output.path,
        ],
        env = ENVIRONMENT,
        inputs = [ctx.file.header] + ctx.files.includes,
        outputs = [output],
        mnemonic = "Precompile",
        progress_message = "Precompiling %{output}",
    )
    return output

def _precompiled_header_impl(ctx):
    return [
        DefaultInfo(files = depset([_precompile(ctx, ".pch", [])])),
        OutlineInfo(file = _precompile(ctx, ".outline.pch", ["-Xclang", "-skip-function-bodies"])),
    ]

precompiled_header = rule(
    _precompiled_header_impl,
    attrs = {
        "header": attr.label(allow_single_file = [".h"]),
        "includes": attr.label_list(allow_files = [".h"], doc = "Our headers that it includes."),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
