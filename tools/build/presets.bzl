"""Compiles a workload's presets into its binary."""

def presets(name, srcs, visibility = None):
    """A library with <name>.inc, an initializer list of {"name", "text"} for each file.

    Args:
      name: of the library.
      srcs: the .textproto files.
      visibility: of the library.
    """
    native.genrule(
        name = name + "_generate",
        srcs = srcs,
        outs = [name + ".inc"],
        cmd = """for file in $(SRCS); do
            printf '{"%s", R"preset(%s)preset"},\\n' "$$(basename $$file .textproto)" "$$(cat $$file)"
        done >$@""",
    )
    native.cc_library(name = name, textual_hdrs = [name + ".inc"], visibility = visibility)
