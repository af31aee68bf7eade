"""The workloads that the operator's program and the bundle carry."""

WORKLOADS = [
    "dlrm",
    "maskrcnn",
    "resnet",
    "video",
]
