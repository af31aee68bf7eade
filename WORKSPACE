workspace(name = "trainmark")

load("//third_party:repositories.bzl", "trainmark_repositories")

trainmark_repositories()
