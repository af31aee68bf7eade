"""Joins the C++ files of a target into one translation unit."""

CombinedInfo = provider("The files that a translation unit was joined from.", fields = ["sources"])

def _combined_source_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".cc")

    # The text is copied, not included, so layering_check and every check of clang-tidy see it as
    # the main file. The compiler's messages still name the true file and line.
    ctx.actions.run_shell(
        command = """for file; do echo "#line 1 \\"$file\\""; cat "$file"; done >%s""" % output.path,
        arguments = [source.path for source in ctx.files.srcs],
        inputs = ctx.files.srcs,
        outputs = [output],
        mnemonic = "CombineSources",
        execution_requirements = {"no-cache": "", "no-sandbox": ""},
    )
    return [DefaultInfo(files = depset([output])), CombinedInfo(sources = ctx.files.srcs)]

combined_source = rule(_combined_source_impl, attrs = {"srcs": attr.label_list(allow_files = [".cc"])})
