"""The command line that the C++ toolchain would compile with, for rules that run Clang's tools."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")
load(":combine.bzl", "CombinedInfo")

# Without this, Clang records the path of a sandbox that is gone when its output is next used.
ENVIRONMENT = {"PWD": "/proc/self/cwd"}

def compile_command(ctx, **variables):
    """Works out how the toolchain would compile a file.

    Args:
      ctx: of a rule or aspect that uses the C++ toolchain and the cpp fragment.
      **variables: for cc_common.create_compile_variables.

    Returns:
      The compiler's path and its flags.
    """
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        unsupported_features = ["layering_check", "module_maps"],
    )
    action = {"action_name": ACTION_NAMES.cpp_compile, "feature_configuration": features}
    flags = cc_common.get_memory_inefficient_command_line(
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            use_pic = True,
            **variables
        ),
        **action
    )

    # A precompiled header must agree on this flag with its users.
    strict = ["-fmodules-strict-decluse"] if "layering_check" in ctx.features else []
    flags = flags + ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + strict
    return cc_common.get_tool_for_action(**action), flags

def command_of_target(target, ctx, copts):
    """For an aspect: the compile_command of a C++ target's files, with `copts` in place of its own."""
    context = target[CcInfo].compilation_context
    return compile_command(
        ctx,
        preprocessor_defines = depset(transitive = [context.defines, context.local_defines]),
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        user_compile_flags = copts,
    )

def own_sources(target, ctx, combined):
    """For an aspect: the C++ files that a target compiles, without generated ones.

    Args:
      target: of the aspect.
      ctx: of the aspect.
      combined: whether files that are compiled as one come as that one, or each by itself.

    Returns:
      A list of files.
    """
    if CcInfo not in target or not hasattr(ctx.rule.attr, "copts"):
        return []
    sources = [file for file in ctx.rule.files.srcs if file.is_source and file.extension == "cc"]
    for source in ctx.rule.attr.srcs:
        if CombinedInfo in source:
            sources += source.files.to_list() if combined else source[CombinedInfo].sources
    return sources
