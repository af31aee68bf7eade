"""Packs programs and the libraries that PyTorch lacks into one archive that runs from anywhere."""

load("//tools/build:version.bzl", "VERSION")

_ARCHITECTURES = ["80", "90", "100"]

def _for_clusters_impl(_settings, _attributes):
    return {"//third_party:cuda": True, "//third_party:cuda_architectures": _ARCHITECTURES}

_for_clusters = transition(
    implementation = _for_clusters_impl,
    inputs = [],
    outputs = ["//third_party:cuda", "//third_party:cuda_architectures"],
)

def _unbundled_impl(ctx):
    return [DefaultInfo(files = depset(ctx.files.program), runfiles = ctx.runfiles(ctx.files.program))]

unbundled = rule(
    _unbundled_impl,
    doc = "A program as it is built for the bundle, before packing changes where it seeks libraries.",
    attrs = {"program": attr.label(cfg = _for_clusters)},
)

def _bundle_impl(ctx):
    archive = ctx.actions.declare_file("trainmark.tar.gz")
    launcher = ctx.files.launcher[0]
    places = [(file, "bin/" + file.basename) for file in ctx.files.cli]
    places += [(launcher, "bin/" + file.basename) for file in ctx.files.workloads]
    places += [(file, "libexec/" + file.basename) for file in ctx.files.workloads + ctx.files.probes]
    places += [(file, "descriptions/" + file.basename) for file in ctx.files.descriptions]
    places += [(file, "benchmarks/" + file.basename) for file in ctx.files.benchmarks]
    places += [(file, file.short_path) for file in ctx.files.docs]
    places.append((ctx.file.source, ctx.file.source.basename))
    facts = json.encode({
        "cuda_architectures": _ARCHITECTURES,
        "libtorch": "@LIBTORCH@",
        "workloads": [file.basename for file in ctx.files.workloads],
    })
    settings = ctx.files._settings[0]
    ctx.actions.run(
        executable = ctx.file._pack,
        arguments = [archive.path, settings.path, facts] +
                    ["%s=%s" % (place, file.path) for file, place in places],
        inputs = [settings] + [file for file, _ in places],
        outputs = [archive],
        use_default_shell_env = True,
        mnemonic = "Bundle",
        progress_message = "Packing %{output}",
    )
    return [DefaultInfo(files = depset([archive]), runfiles = ctx.runfiles([archive]))]

bundle = rule(_bundle_impl, attrs = {
    "benchmarks": attr.label_list(allow_files = [".py"]),
    "cli": attr.label(cfg = _for_clusters),
    "descriptions": attr.label_list(cfg = _for_clusters),
    "docs": attr.label_list(allow_files = True),
    "launcher": attr.label(cfg = _for_clusters),
    "probes": attr.label_list(cfg = _for_clusters),
    "source": attr.label(allow_single_file = True),
    "workloads": attr.label_list(cfg = _for_clusters),
    "_pack": attr.label(default = "//tools/bundle:pack.sh", allow_single_file = True),
    "_settings": attr.label(default = "//third_party:bundle.env", allow_files = True),
})

def repacked_bundle(name, bundle, out, tags = [], **kwargs):
    """The bundle as a wheel if `out` ends in .whl, and otherwise as a tar archive with LibTorch.

    Args:
      name: of the target.
      bundle: the target to repack.
      out: the name of the file.
      tags: besides `manual`.
      **kwargs: for genrule.
    """
    script = "//tools/bundle:repack.py"
    settings = "//third_party:bundle.env"
    python = "@trainmark_python//:python"
    native.genrule(
        name = name,
        testonly = True,
        srcs = [bundle, settings, script, "//tools/bundle:wheel_entry.py"],
        outs = [out],
        cmd = " ".join(["$(location %s)" % each for each in [python, script, bundle, settings]] + ["$@", VERSION]),
        tools = [python],
        tags = ["manual"] + tags,
        **kwargs
    )
