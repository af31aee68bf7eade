
package(default_visibility = ["//visibility:private"])

cc_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ['status_matchers.h'],
    visibility = ['//visibility:public'],
    deps = ['//third_party:abseil', '//third_party:googletest'],
)

cc_library(
    name = "temporary_folder",
    testonly = True,
    hdrs = ['temporary_folder.h'],
    visibility = ['//visibility:public'],
    deps = ['//common/base:files', '//third_party:abseil', '//third_party:googletest'],
)

