"""The targets that the operator's program and the bundle need of a workload in this repository."""

load(":cc.bzl", "torch_binary")

def workload_program(name, srcs, deps):
    """A workload's program, with its README.md and what the program prints for `describe`.

    Args:
      name: of the workload, its folder and its program.
      srcs: the files with its main().
      deps: their libraries.
    """
    public = ["//visibility:public"]
    torch_binary(name = name, srcs = srcs, deps = deps, visibility = public)
    native.exports_files(["README.md"])
    native.genrule(
        name = "description",
        # The program is a source and not a tool, so that it is not built a second time.
        srcs = [name],
        outs = [name + ".json"],
        cmd = "$(location %s) describe >$@" % name,
        visibility = public,
    )
