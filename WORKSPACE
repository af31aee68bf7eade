workspace(name = "trainmark")

load("//third_party:repositories.bzl", "trainmark_repositories")

trainmark_repositories()

register_toolchains("//third_party/toolchain:all")
