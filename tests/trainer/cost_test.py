"""`bench --cost`: the counts of each workload, and their agreement with PyTorch's counter."""

import sys

import pytest
import torch
import torchvision
from torch.utils.flop_counter import FlopCounterMode

sys.path.append("tools/benchmarks")
import cdit  # noqa: E402
import dlrm_peer  # noqa: E402

# Each is a small model with the layers of the full-size ones. A change that lowers a count should
# lower it here too.
PINNED = {
    "resnet": (
        "--preset=imagenet global_batch_size=4 input.size=64 model.backbone.blocks=2,1",
        {"flops": 1_828_421_632, "bytes": 104_991_474, "launches": 194},
    ),
    "maskrcnn": (
        "--preset=coco global_batch_size=2 input.min_size=96 input.max_size=128 model.channels=32 "
        "model.backbone.blocks=1,2,1 model.box_head.samples=32 model.box_head.width=64",
        {"flops": 3_741_812_736, "bytes": 232_048_651, "launches": 841},
    ),
    "dlrm": (
        "--preset=dcnv2 --nproc=4 global_batch_size=512 model.max_table_rows=1000",
        {"flops": 12_335_054_848, "bytes": 688_965_043, "launches": 158},
    ),
    "llama": (
        "--preset=llama31_8b --nproc=8 global_batch_size=16 accumulation_steps=2 model.depth=2 "
        "model.width=512 model.mlp_width=1024 model.vocabulary=2048 input.sequence_length=256 "
        "distributed.sharding=full",
        {"flops": 17_850_957_824, "bytes": 295_640_736, "launches": 268},
    ),
    "video": (
        "--preset=cdit_s global_batch_size=1 model.depth=2",
        {"flops": 38_997_663_744, "bytes": 887_267_980, "launches": 543},
    ),
}


def cost_of(program, *words, out="run"):
    return program.summary(out, "bench", "--cost", *words)["cost"]


def flops_in_pytorch(loss):
    """On the meta device, where attention is written out as its products."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        loss().sum().backward()
    return counter.get_total_flops()


@pytest.mark.parametrize("workload", PINNED)
def test_the_counts_are_the_pinned_ones(request, workload):
    words, counts = PINNED[workload]
    cost = cost_of(request.getfixturevalue(workload), *words.split())
    assert {name: cost[name] for name in counts} == counts
    assert (cost["host_waits"], cost["extrapolated"]) == (0, False)
    assert sum(row["bytes"] for row in cost["operators"]) == cost["bytes"]


def test_resnet_50_has_pytorchs_flops(resnet):
    def loss():
        model = torchvision.models.resnet50()
        model.conv1 = torch.nn.Conv2d(4, 64, 7, 2, 3, bias=False)  # A GPU pads the channels.
        return model(torch.empty(256, 4, 64, 64))

    cost = cost_of(resnet, "--preset=torchvision", "input.size=64")
    assert cost["extrapolated"] and cost["flops"] == flops_in_pytorch(loss)


def test_dlrm_has_pytorchs_flops(dlrm):
    def loss():
        return dlrm_peer.Network()(torch.empty(2048, 13), torch.empty(2048, 3328).requires_grad_())

    # The last layer has one output, and is no product here.
    ours = cost_of(dlrm, "--preset=dcnv2_capped", "model.max_table_rows=1000")["flops"]
    assert ours + 3 * 2 * 2048 * 256 == flops_in_pytorch(loss)


def test_video_has_pytorchs_flops(video):
    def loss():
        sizes = cdit.SIZES["cdit_s"]
        return sum(cdit.Loss(cdit.Cdit(sizes)).float()(cdit.random_batch(sizes, 1, 4)))

    cost = cost_of(video, "--preset=cdit_s", "global_batch_size=1")
    [backward] = [row for row in cost["operators"] if row["name"].endswith("cpu_backward")]
    # Fused attention computes its scores again in backward, and the spare token is one row in 785.
    ours = cost["flops"] - backward["flops"] / 5
    assert ours == pytest.approx(flops_in_pytorch(loss), rel=1e-3)


def test_llama_has_the_flops_that_its_utilisation_counts(llama):
    cost = cost_of(llama)
    [backward] = [row for row in cost["operators"] if row["name"].endswith("cpu_backward")]
    timed = llama.summary("timed", "bench", "--max_steps=1", "bench.peak_tflops=1")
    per_sample = timed["model_flops_per_second"] / timed["samples_per_second"]
    assert cost["flops"] - backward["flops"] / 5 == pytest.approx(24 * per_sample)


def test_the_collectives_are_those_of_the_rank_count(resnet, dlrm):
    words = ["--preset=imagenet", "input.size=32"]
    assert cost_of(resnet, *words, out="one")["collectives"] == []
    [summed] = cost_of(resnet, *words, "--nproc=8", out="eight")["collectives"]
    assert summed["name"] == "all-reduce"
    assert summed["bytes"] == pytest.approx(4 * 25_557_032, abs=1000)
    exchanged = {row["name"]: row for row in cost_of(dlrm, "--nproc=2")["collectives"]}
    assert exchanged["all-to-all"]["calls"] == 3


def test_the_references_are_decent(resnet, video):
    def extra(program, words, path, count):
        costs = [
            cost_of(program, *words, f"fast_paths.off={off}", out=f"{path}-{off}")
            for off in [path, ""]
        ]
        return costs[0][count] - costs[1][count]

    lars = ["--preset=imagenet", "global_batch_size=2", "input.size=32"]
    assert extra(resnet, lars, "momentum", "launches") < 100
    adamw = ["--preset=cdit_s", "global_batch_size=1", "model.depth=1", "input.size=32"]
    # In bytes for each parameter, over the fast kernel's 38.
    assert extra(video, adamw, "adamw", "bytes") / 5e6 < 14


def test_what_it_would_ignore_is_refused(resnet):
    assert "does not take --data" in resnet.refusal("bench", "--cost", "--data=.")
    assert "does not divide" in resnet.refusal("bench", "--cost", "--nproc=5")
