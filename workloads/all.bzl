"""The workloads that the operator's program and the bundle carry."""

WORKLOADS = [
    "dlrm",
    "llama",
    "maskrcnn",
    "resnet",
    "video",
]
