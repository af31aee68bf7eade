"""The command line that the C++ toolchain would compile with, for rules that run Clang's tools."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")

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

    # layering_check adds the last flag, and a precompiled header must agree on it with its users.
    flags = flags + ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ["-fmodules-strict-decluse"]
    return cc_common.get_tool_for_action(**action), flags
