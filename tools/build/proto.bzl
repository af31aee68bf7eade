"""C++ classes for a .proto file, from the pinned protoc."""

load(":cc.bzl", "cc_library")
load(":roots.bzl", "include_roots")

def proto_cc_library(name, src, deps = [], visibility = None, **kwargs):
    """A cc_library with <src's stem>.pb.h.

    Args:
      name: of the library.
      src: the .proto file.
      deps: the proto_cc_library of each file it imports, spelt with a colon.
      visibility: of the library.
      **kwargs: for every target made.
    """
    stem = src.removesuffix(".proto")
    protoc = Label("//third_party:protoc")
    roots = include_roots(native.package_relative_label(name))
    native.filegroup(
        name = name + "_sources",
        srcs = [src] + [dep + "_sources" for dep in deps],
        visibility = visibility,
        **kwargs
    )
    native.genrule(
        name = name + "_generate",
        # protoc is a source, not a tool, so that a CUDA build needs no CPU environment.
        srcs = [src, name + "_sources", protoc],
        outs = [stem + ".pb.h", stem + ".pb.cc"],
        cmd = "$(location %s) -I%s --cpp_out=$(GENDIR)/%s $(location %s)" % (protoc, ":".join(roots), roots[0], src),
        **kwargs
    )
    cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        deps = deps + [Label("//third_party:protobuf")],
        visibility = visibility,
        **kwargs
    )
