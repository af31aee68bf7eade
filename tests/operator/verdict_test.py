"""What `trainmark accept` makes of recorded measurements."""

import json
import sys
from pathlib import Path

import pytest

sys.path.append("tools/benchmarks")
from simulated_cluster import RATES, ROUNDS, simulate, simulate_burn_in, simulate_links

STORED = Path("tests/stored/accept-v1").absolute()
CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@pytest.fixture
def judge(trainmark, tmp_path):
    def run(measurements, verdict, *words, baseline=None):
        (tmp_path / "m.json").write_text(json.dumps(measurements))
        if baseline:
            (tmp_path / "good.json").write_text(json.dumps(baseline))
            words = [*words, "--baseline=good.json"]
        done = trainmark("accept", "--measurements=m.json", "--json", *words, code=CODES[verdict])
        report = json.loads(done.stdout)
        assert report["verdict"] == verdict
        return report

    return run


def found(report):
    return [(finding["rank"], finding["cause"]) for finding in report["findings"]]


def changed(measurements, **fields):
    return measurements | {"trials": [measurements["trials"][0] | fields]}


@pytest.mark.parametrize(
    ("name", "findings"),
    [
        ("healthy", []),
        ("slow_compute", [(1, "slow_compute")]),
        ("slow_input", [(0, "slow_input")]),
        ("busy_core", [(0, "slow_compute")]),
    ],
)
def test_real_recordings(judge, name, findings):
    recording = json.loads((STORED / f"{name}.json").read_text())
    assert found(judge(recording, "fail" if findings else "pass")) == findings


@pytest.mark.parametrize("seed", range(3))
def test_one_rank_in_4096_is_five_percent_slow(judge, seed):
    report = judge(simulate(4096, seed, lambda rank, _: 1.05 if rank == 2021 else 1), "fail")
    assert found(report) == [(2021, "slow_compute")]
    assert (report["findings"][0]["device"], report["exclude"]) == ("cuda:5", "gpu252")


@pytest.mark.parametrize("ranks", [1, 2, 3, 8, 64, 4096])
def test_healthy_clusters_pass(judge, ranks):
    assert judge(simulate(ranks, seed=ranks), "pass")["exclude"] == ""


def test_half_of_the_ranks_cannot_hide_each_other(judge):
    report = judge(simulate(16, 0, lambda rank, _: 1.3 if rank >= 8 else 1), "fail")
    assert found(report) == [(rank, "slow_compute") for rank in range(8, 16)]


@pytest.mark.parametrize("ranks", [2, 64])
def test_a_slowdown_that_moves_is_inconclusive(judge, ranks):
    moving = simulate(ranks, 0, lambda rank, round_: 1.25 if rank == round_ // 2 % ranks else 1)
    assert "comes and goes" in judge(moving, "inconclusive")["doubts"][0]


def test_a_slow_majority_does_not_pass(judge):
    report = judge(simulate(8, 0, lambda rank, _: 2 if rank < 5 else 1), "inconclusive")
    assert "well behind ranks 5, 6, 7" in report["doubts"][0]


def test_a_rank_that_collapses_near_the_end_does_not_pass(judge):
    hot = simulate(8, 0, lambda rank, round_: 3 if rank == 3 and round_ >= 15 else 1)
    assert "on rank 3;" in judge(hot, "inconclusive")["doubts"][0]


def test_a_rank_that_throttles_for_most_of_the_rounds_together_does_not_pass(judge):
    hot = simulate(8, 0, lambda rank, round_: 1.6 if rank == 3 and round_ >= 14 else 1)
    assert "on rank 3;" in judge(hot, "inconclusive")["doubts"][0]


def test_a_brief_disturbance_passes(judge):
    judge(simulate(8, 0, lambda rank, round_: 3 if (rank, round_ // 2) == (3, 2) else 1), "pass")


def test_sharded_weights_make_uneven_work_and_not_a_bad_rank(judge):
    uneven = simulate(4, 0, lambda rank, round_: 1.5 if rank == 2 and round_ >= ROUNDS else 1)
    assert found(judge(uneven, "fail")) == [(2, "slow_compute")]
    judge(changed(uneven, sharded=True), "pass")


def test_the_tolerance_can_be_set(judge):
    slow = simulate(2, 0, lambda rank, _: 1 + 0.06 * rank)
    judge(slow, "pass")
    assert found(judge(slow, "fail", "--tolerance=3%")) == [(1, "slow_compute")]


@pytest.mark.parametrize(
    ("checksums", "verdict", "suspects"),
    [
        ("aa ab", "fail", [1]),
        ("aa bb", "fail", [0, 1]),
        ("aa bb aa", "fail", [1]),
        ("aa bb aa bb", "fail", [0, 1, 2, 3]),
        ("ab cd", "inconclusive", []),
    ],
)
def test_checksums_are_put_to_a_vote(judge, checksums, verdict, suspects):
    pairs = [list(pair) for pair in checksums.split()]
    report = judge(changed(simulate(len(pairs)), checksums=pairs), verdict)
    assert found(report) == [(rank, "corrupt") for rank in suspects]


def test_only_like_devices_are_compared(judge):
    mixed = simulate(4, 0, lambda rank, _: 1 + rank // 2)
    mixed = changed(mixed, checksums=[["a", "a"]] * 2 + [["b", "b"]] * 2)
    seats = mixed["trials"][0]["environment"]["ranks"]
    seats[2]["device_name"] = seats[3]["device_name"] = "NVIDIA H100 PCIe"
    judge(mixed, "pass")
    seats[3]["device_name"] = "NVIDIA A100 80GB PCIe"
    assert "no like device" in judge(mixed, "inconclusive")["doubts"][0]


def test_a_baseline_finds_what_slows_all_ranks(judge):
    slow = simulate(8, 1, lambda *_: 1.2)
    judge(slow, "pass")
    judge(simulate(8, 1), "pass", baseline=simulate(16))
    report = judge(slow, "fail", baseline=simulate(16))
    assert found(report) == [(rank, "slow_compute") for rank in range(8)]
    assert any("network is not judged" in note for note in report["notes"])


def test_a_baseline_notices_ranks_that_slow_each_other(judge):
    crowded = simulate(8, 1, lambda _, round_: 2 if round_ >= ROUNDS else 1)
    assert "together" in judge(crowded, "inconclusive", baseline=simulate(8))["doubts"][0]


def test_a_baseline_finds_a_slow_network(judge):
    throttled = changed(simulate(8), bandwidth={"all_reduce": 1e11, "all_to_all": 4e10})
    assert found(judge(throttled, "fail", baseline=simulate(8))) == [(None, "slow_network")]


def test_a_baseline_finds_slow_collectives_within_a_step(judge):
    stalled = changed(simulate(8), together=[[[0, 0.08, 2]] * ROUNDS] * 8)
    assert found(judge(stalled, "fail", baseline=simulate(8))) == [(None, "slow_network")]


def test_a_baseline_misses_a_lost_card(judge):
    assert (
        "7 GPUs of gpu000" in judge(simulate(7), "inconclusive", baseline=simulate(16))["doubts"][0]
    )


@pytest.mark.parametrize("name", RATES)
def test_cards_that_are_all_far_below_their_published_peak_fail(judge, name):
    rates = [RATES | {name: RATES[name] / 2}] * 2
    report = judge(changed(simulate(2), rates=rates), "fail")
    assert found(report) == [(0, "slow_device"), (1, "slow_device")]
    assert "published peak" in report["findings"][0]["evidence"]


def test_an_unknown_card_needs_a_baseline_and_can_be_one(judge):
    unknown = simulate(2)
    for seat in unknown["trials"][0]["environment"]["ranks"]:
        seat["device_name"] = "Future card"
    report = judge(unknown, "inconclusive", "--save_baseline=first.json")
    assert "no published figures" in report["doubts"][0]
    judge(unknown, "pass", "--baseline=first.json")


def test_contention_is_found_when_all_ranks_suffer_alike(judge):
    report = judge(changed(simulate(2), contention=[1, 1]), "fail")
    assert found(report) == [(0, "contended"), (1, "contended")]


def test_one_bad_link_and_one_bad_host_among_512(judge):
    def speed(a, b):
        return 0.5 if (a, b) == (803, 811) or (a // 8 == 300) != (b // 8 == 300) else 1

    report = judge(simulate_links(512, 0, speed), "fail", "--out=out")
    named = [(f["cause"], f["host"], f["rank"], f["peer_rank"]) for f in report["findings"]]
    assert named == [
        ("slow_link", "gpu300.example", None, None),
        ("slow_link", "gpu100.example", 803, 811),
    ]
    assert report["exclude"] == "gpu100,gpu101,gpu300"


@pytest.mark.parametrize("between_hosts", [False, True])
def test_a_card_whose_links_are_all_slow_is_named_once(judge, between_hosts):
    def speed(a, b):
        return 0.5 if 11 in (a, b) and between_hosts == (a // 8 != b // 8) else 1

    [finding] = judge(simulate_links(4, 0, speed), "fail")["findings"]
    assert (finding["rank"], finding["peer_rank"], finding["cause"]) == (11, None, "slow_link")


@pytest.mark.parametrize(
    ("hosts", "adapters"), [(2, [3]), (8, [3, 20, 45]), (16, range(5, 128, 8))]
)
def test_bad_adapters_do_not_lower_the_usual_rate(judge, hosts, adapters):
    def speed(a, b):
        return 0.1 if a // 8 != b // 8 and (a in adapters or b in adapters) else 1

    excluded = judge(simulate_links(hosts, 0, speed), "fail")["exclude"].split(",")
    assert (
        set(excluded) == {f"gpu{rank // 8:03}" for rank in adapters} or hosts == len(excluded) == 2
    )


def test_a_narrow_uplink_between_racks_blames_no_host(judge):
    racks = simulate_links(16, 0, lambda a, b: 0.5 if (a < 96) != (b < 96) else 1)
    assert "form groups" in judge(racks, "inconclusive")["doubts"][0]
    judge(racks, "pass", baseline=racks)


def test_a_host_with_fewer_gpus_than_another_is_a_doubt(judge):
    assert "7 GPUs of gpu001" in judge(simulate(15), "inconclusive")["doubts"][0]


def test_a_server_with_narrow_slots_passes_with_a_note(judge):
    card = {
        "serial": "",
        "vbios": "",
        "driver": "",
        "health": {"pcie_width": 8, "pcie_max_width": 16},
    }
    rates = RATES | {"host_to_device": 2.6e10, "device_to_host": 2.6e10}
    narrow = changed(simulate(2), rates=[rates] * 2, cards=[card | {"uuid": id} for id in "ab"])
    assert any("x8" in note for note in judge(narrow, "pass")["notes"])


def test_a_figure_of_a_contended_rank_neither_passes_nor_blames_it(judge):
    rates = [RATES, RATES | {"memory": 1e11}]
    report = judge(changed(simulate(2), rates=rates, contention=[0, 1]), "fail")
    outcomes = {criterion["name"]: criterion["outcome"] for criterion in report["criteria"]}
    assert found(report) == [(1, "contended")] and outcomes["memory bandwidth"] == "inconclusive"


def test_throttling_at_the_end_of_a_long_burn_in_is_found(judge):
    hot = simulate_burn_in(2, 4 * 3600)
    for period in hot["trials"][0]["periods"][-4:]:
        period["ranks"][1][-1] = 0.9
    assert found(judge(hot, "fail")) == [(1, "throttled")]


def test_links_that_are_all_slow_take_a_baseline(judge):
    slow = simulate_links(4, 0, lambda a, b: 1 if a // 8 == b // 8 else 0.5)
    judge(slow, "pass")
    assert found(judge(slow, "fail", baseline=simulate_links(4))) == [(None, "slow_network")]


def test_a_slowdown_that_starts_late_in_a_burn_in_is_found_and_dated(judge):
    late = simulate_burn_in(8, 600, lambda rank, period: 1.2 if rank == 5 and period >= 66 else 1)
    [finding] = judge(late, "fail")["findings"]
    assert (finding["rank"], finding["cause"]) == (5, "slow_compute")
    assert "from about 5:30" in finding["evidence"]


@pytest.mark.parametrize(("stumbles", "verdict"), [([9, 70], "pass"), ([9, 70, 99], "fail")])
def test_a_rank_may_stumble_twice_in_a_burn_in(judge, stumbles, verdict):
    judge(simulate_burn_in(8, 600, lambda r, period: 1 + (r == 2 and period in stumbles)), verdict)


def test_a_burn_in_in_which_all_ranks_slow_down_fails(judge):
    warming = simulate_burn_in(8, 600, lambda _, period: 1 + period / 300)
    assert found(judge(warming, "fail")) == [(None, "slowdown")]


def test_the_report_does_not_grow_with_the_duration(judge, tmp_path):
    for hours in [1, 100]:
        judge(simulate_burn_in(64, 3600 * hours), "pass", f"--out={hours}")
    short, long = ((tmp_path / f"{hours}/report.html").stat().st_size for hours in [1, 100])
    assert long < 1.05 * short < 500_000


@pytest.mark.parametrize("slow_ranks", [1, 5], ids=["fail", "inconclusive"])
def test_a_system_that_does_not_pass_is_no_baseline(trainmark, tmp_path, slow_ranks):
    bad = simulate(8, 0, lambda rank, _: 1.5 if rank < slow_ranks else 1)
    (tmp_path / "bad.json").write_text(json.dumps(bad))
    assert "no baseline" in trainmark.refusal("accept", "--baseline=bad.json")


def test_a_baseline_of_other_work_proves_nothing(judge):
    other = changed(simulate(2), work={"preset": "imagenet", "samples_per_rank": 64})
    report = judge(simulate(2), "inconclusive", baseline=other)
    assert "samples_per_rank is 64, not 256" in report["doubts"][0]


def test_a_failure_never_passes_even_after_good_measurements(judge):
    failure = {"ranks": [], "stuck": True, "message": "every rank waits"}
    assert found(judge(changed(simulate(2), failure=failure), "fail")) == [(None, "hang")]


def test_only_a_pass_becomes_a_baseline(judge, trainmark, tmp_path):
    judge(simulate(2, 0, lambda rank, _: 1 + rank), "fail", "--save_baseline=b/good.json")
    assert not (tmp_path / "b/good.json").exists()
    judge(simulate(2), "pass", "--save_baseline=b/good.json")
    assert json.loads((tmp_path / "b/good.json").read_text()) == simulate(2)
    words = ["accept", "--measurements=m.json", "--save_baseline=b/good.json"]
    assert "good.json exists" in trainmark.refusal(*words)


def test_the_table_and_the_page_show_the_finding_and_names_stay_text(judge, trainmark, tmp_path):
    measurements = simulate(100, 0, lambda rank, _: 1.3 if rank == 77 else 1)
    measurements["trials"][0]["environment"]["ranks"][77]["host"] = "<script>x"
    judge(measurements, "fail", "--out=out")
    table = trainmark("accept", "--measurements=out", code=1).stdout
    assert "--exclude: <script>x\nverdict: fail" in table and len(table.splitlines()) < 70
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;x" in page and "<script" not in page and "scaling efficiency" in page


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(simulate(2))[:-9], "cut short"),
        ("[]", "not the measurements.json"),
        (json.dumps(simulate(2) | {"format_version": 2}), "format_version 2"),
        (json.dumps(changed(simulate(2), together=[])), "an entry for each rank"),
        (json.dumps(changed(simulate(2), alone=[[[0, 1, 0]], []])), "equally many"),
        (json.dumps(changed(simulate(2), alone=[[[0, 1, 0]]] * 2)), "alone and together"),
        (json.dumps(changed(simulate(2), alone=[[[0, -1, 0]]] * 2)), "cannot be"),
        (json.dumps(changed(simulate(2), alone=[["x"]] * 2)), "damaged"),
        (json.dumps(changed(simulate(2), links=[[0, 2, 1e9, 0]])), "'links'"),
        (json.dumps(changed(simulate(2), rates=[RATES])), "an entry for each rank"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_named(trainmark, tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    for flag in ["--measurements", "--baseline"]:
        message = trainmark.refusal("accept", f"{flag}=bad.json")
        assert "bad.json" in message and cause in message
