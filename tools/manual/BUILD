load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//tests:__subpackages__"])

genrule(
    name = "keys",
    srcs = ["keys.py"] + ["//workloads/%s:description" % name for name in WORKLOADS],
    outs = ["keys.md"],
    cmd = "$(location @trainmark_oracles//:python) $(SRCS) >$@",
    tools = ["@trainmark_oracles//:python"],
)
