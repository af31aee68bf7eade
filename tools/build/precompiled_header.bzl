"""Precompiles a header with the flags that its users are compiled with."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load(":compile_flags.bzl", "ENVIRONMENT", "compile_command")

def _precompiled_header_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    compiler, flags = compile_command(ctx)
    ctx.actions.run(
        executable = compiler,
        arguments = flags + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-xc++-header",
            ctx.file.header.path,
            "-o",
            output.path,
        ],
        env = ENVIRONMENT,
        inputs = [ctx.file.header],
        outputs = [output],
        mnemonic = "Precompile",
        progress_message = "Precompiling %{input}",
    )
    return [DefaultInfo(files = depset([output]))]

precompiled_header = rule(
    _precompiled_header_impl,
    attrs = {"header": attr.label(allow_single_file = [".h"])},
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
