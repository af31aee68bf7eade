load("//tests:programs.bzl", "program_test")

program_test(
    name = "caches_test",
    data = ["//tests:stored"],
    needs = "DLRM FFMPEG MASKRCNN NO_FLOCK RESNET TOY VIDEO",
)

program_test(
    name = "coco_test",
    needs = "MASKRCNN RESNET",
)

program_test(
    name = "criteo_test",
    data = ["//tests:stored"],
    needs = "DLRM",
)

program_test(
    name = "dlrm_test",
    needs = "DLRM",
)

program_test(
    name = "llama_test",
    needs = "LLAMA",
)

program_test(
    name = "lora_test",
    needs = "LLAMA",
)

program_test(
    name = "published_llama_test",
    needs = "LLAMA",
)

program_test(
    name = "text_test",
    needs = "LLAMA",
)

program_test(
    name = "tokenizer_test",
    needs = "LLAMA",
)

program_test(
    name = "megatron_test",
    needs = "LLAMA",
)

program_test(
    name = "maskrcnn_test",
    data = ["//tests:stored"],
    needs = "MASKRCNN",
)

program_test(
    name = "maskrcnn_weights_test",
    needs = "MASKRCNN RESNET",
)

program_test(
    name = "odd_data_test",
    needs = "DLRM FFMPEG MASKRCNN RESNET VIDEO",
)

program_test(
    name = "orientation_test",
    needs = "FFMPEG MASKRCNN RESNET VIDEO",
)

program_test(
    name = "torchvision_test",
    needs = "RESNET",
    threaded = True,
)

program_test(
    name = "video_test",
    data = [
        "//tests:stored",
        "//workloads/video:mllog_rules.yaml",
    ],
    needs = "FFMPEG VIDEO",
)

program_test(
    name = "video_data_test",
    needs = "FFMPEG VIDEO",
)

program_test(
    name = "image_files_test",
    needs = "RESNET",
)

program_test(
    name = "image_layouts_test",
    needs = "RESNET",
)

program_test(
    name = "coco_layouts_test",
    needs = "MASKRCNN",
)

program_test(
    name = "finetune_test",
    needs = "MASKRCNN RESNET",
)
