"""Runs clang-tidy on each source file as a cached action: tools/bazel build --config=tidy //..."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load("//tools/build:compile_flags.bzl", "ENVIRONMENT", "command_of_target", "own_sources")
load("//tools/build:precompiled_header.bzl", "OutlineInfo")

def _clang_tidy_impl(target, ctx):
    sources = own_sources(target, ctx, combined = True)
    if not sources:
        return []
    extra_inputs = getattr(ctx.rule.attr, "additional_compiler_inputs", [])
    copts = [ctx.expand_location(flag, extra_inputs) for flag in ctx.rule.attr.copts]
    outlines = {
        extra.files.to_list()[0]: extra[OutlineInfo].file
        for extra in extra_inputs
        if OutlineInfo in extra
    }
    for whole, outline in outlines.items():
        copts = [flag.replace(whole.path, outline.path) for flag in copts]
    extra_files = [outlines.get(file, file) for extra in extra_inputs for file in extra.files.to_list()]
    compiler, flags = command_of_target(target, ctx, copts)
    reports = []
    for source in sources:
        report = ctx.actions.declare_file("%s.%s.tidy" % (ctx.label.name, source.basename))
        ctx.actions.run_shell(
            # clang-tidy counts the warnings it hides in system headers aloud, so it is heard only
            # when it fails.
            command = '"$@" >{0} 2>&1 || {{ cat {0}; exit 1; }}'.format(report.path),
            arguments = [ctx.file._clang_tidy.path, "--quiet", "--config-file=" + ctx.file._config.path] +
                        ["--load=" + ctx.file._plugin.path, source.path, "--"] + flags +
                        ["-ccc-install-dir", compiler.rpartition("/")[0]],
            env = ENVIRONMENT,
            inputs = depset(
                [ctx.file._clang_tidy, ctx.file._config, ctx.file._plugin] + ctx.rule.files.srcs + extra_files,
                transitive = [target[CcInfo].compilation_context.headers],
            ),
            outputs = [report],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        reports.append(report)
    return [OutputGroupInfo(clang_tidy = depset(reports))]

clang_tidy = aspect(
    _clang_tidy_impl,
    attrs = {
        "_clang_tidy": attr.label(default = "//third_party:clang-tidy", allow_single_file = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_plugin": attr.label(default = "//tools/lint:own_code.so", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
