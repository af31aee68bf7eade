"""The test of links in `trainmark accept`, on real ranks."""

import json
import sys

import pytest

sys.path.append("tools/benchmarks")
from mesh import Mesh

BRIEF = ["--device=cpu", "--json", "--out=out"]
SMALL = ["--", "probe.seconds=0.01"]


def trial_in(folder):
    return json.loads((folder / "out/measurements.json").read_text())["trials"][0]


def links_named(report, cause):
    return [(f["rank"], f["peer_rank"]) for f in report["findings"] if f["cause"] == cause]


def test_the_sweep_has_the_bus_bandwidth_of_nccl_tests(trainmark, toy, tmp_path):
    words = [f"--workloads={toy.binary}", "--nproc=3", "--tolerance=100000"]
    trainmark("accept", *BRIEF, *words, *SMALL)
    trial = trial_in(tmp_path)
    assert [link[:2] for link in trial["links"]] == [[0, 1], [0, 2], [1, 2]]
    factors = {"all_reduce": 4 / 3, "all_gather": 2 / 3, "reduce_scatter": 2 / 3}
    for collective, factor in (factors | {"all_to_all": 2 / 3}).items():
        points = trial["sweep"][collective]
        assert points[-1][0] > 1000 * points[0][0]
        for size, seconds, bandwidth, wrong in points:
            assert bandwidth == pytest.approx(factor * size / seconds) and wrong == 0


def test_a_link_that_changes_one_bit_is_named(trainmark, toy):
    words = [f"--workloads={toy.binary}", "--nproc=3", "--tolerance=100000"]
    drill = ["--drill=corrupt_link", "--drill_rank=2"]
    report = json.loads(trainmark("accept", *BRIEF, *words, *drill, *SMALL, code=1).stdout)
    [link] = links_named(report, "corrupt_link")
    assert 2 in link and len(report["findings"]) == 1


@pytest.mark.usefixtures("machine")
def test_a_wire_that_is_slowed_from_outside_is_named(trainmark, toy):
    # The wire is so slow, and the tolerance so wide, that no load on this machine can hide it.
    words = ["accept", *BRIEF, f"--workloads={toy.binary}", "--tolerance=900", *SMALL]
    with Mesh(4) as mesh:
        mesh.limit(1, 3, 80)
        under = [mesh.enter(host) for host in range(4)]
        ranks = trainmark.start_ranks([words] * 4, under, {"MASTER_ADDR": mesh.address(0)})
        said = [rank.communicate()[0] for rank in ranks]
    report = json.loads(said[0])
    assert links_named(report, "slow_link") == [(1, 3)]
