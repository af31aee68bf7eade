"""Each target's entries of compile_commands.json, one on a line, for tools/compile_commands to join."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load(":compile_flags.bzl", "command_of_target", "own_sources")

def _compile_commands_impl(target, ctx):
    sources = own_sources(target, ctx, combined = False)
    if not sources:
        return []

    # Only the pinned Clang can read a precompiled header, and no file depends on one.
    copts = ctx.rule.attr.copts
    if "-include-pch" in copts:
        copts = copts[:copts.index("-include-pch")]
    compiler, flags = command_of_target(target, ctx, copts)
    entries = ctx.actions.declare_file(ctx.label.name + ".compile_commands")
    ctx.actions.write(entries, "".join([
        json.encode({"arguments": [compiler] + flags + ["-c", source.path], "file": source.path}) + "\n"
        for source in sources
    ]))

    # An editor needs the generated headers too.
    headers = target[CcInfo].compilation_context.headers
    return [OutputGroupInfo(compile_commands = depset([entries], transitive = [headers]))]

compile_commands = aspect(_compile_commands_impl, fragments = ["cpp"], toolchains = use_cpp_toolchain())
