"""DLRM reads Criteo's data as people have it."""

import csv
import gzip
import io
import json
import lzma
import re
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas
import pytest
from clicks import MULTI_HOT, Clicks
from safetensors.numpy import load_file

ROW = np.dtype([("label", "<i4"), ("counts", "<f4", 13), ("ids", "<u4", 26)])
BRIEF = ["--seed=1", "--max_steps=2", "global_batch_size=48", "target.enabled=false"]


def prepare(dlrm, data, *words):
    printed = dlrm("prepare", f"--data={data}", *words).stdout
    return Path(re.search("prepared data (.*)", printed)[1])


def rows_of(folder):
    return np.fromfile(folder / "rows.bin", ROW)


def as_csv(text, header, **options):
    """As pandas writes it: a column of counts that has gaps turns into decimals."""
    rows = [line.split("\t") for line in text.splitlines()]
    rows = [[row[0], *(count and float(count) for count in row[1:14]), *row[14:]] for row in rows]
    out = io.StringIO()
    csv.writer(out, **options).writerows([header, *rows])
    return out.getvalue()


HEADER = ["label", *(f"I{i}" for i in range(13)), *(f"C{i}" for i in range(26))]
FORMS = {
    "day_0": lambda text: text.encode(),
    "day_0.gz": lambda text: (
        gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode())
    ),
    "Day_0.TXT": lambda text: text.upper().replace("\n", "\r\n\r\n").strip().encode("utf-8-sig"),
    "day_0.tsv": lambda text: text.replace("\n", "\t\r\n").encode(),
    "day_0.csv": lambda text: as_csv(text, range(40)).encode(),
    "day_0.csv.gz": lambda text: gzip.compress(
        as_csv(text, HEADER, quoting=csv.QUOTE_ALL, delimiter=";").encode("utf-8-sig")
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_the_text_gives_the_same_rows(dlrm, tmp_path, name):
    clicks = Clicks(300)
    (tmp_path / "my dàta").mkdir()
    (tmp_path / "my dàta" / name).write_bytes(FORMS[name](clicks.text()))
    rows = rows_of(prepare(dlrm, "my dàta"))
    for field, expected in zip(ROW.names, [clicks.labels, clicks.counts, clicks.ids], strict=True):
        np.testing.assert_array_equal(rows[field], expected)


@pytest.mark.parametrize("modulus", [None, 17])
def test_ids_are_numbered_by_first_appearance_across_days(dlrm, tmp_path, modulus):
    days = {day: Clicks(200, day, vocabulary=500) for day in [9, 10]}
    for day, clicks in days.items():
        clicks.write(tmp_path / f"data/day_{day}")
    words = [f"input.id_modulus={modulus}"] if modulus else []
    rows = rows_of(prepare(dlrm, "data", "input.ids=renumbered", *words))
    ids = np.concatenate([clicks.ids for clicks in days.values()]) % (modulus or 2**32)
    for numbers, column in zip(rows["ids"].T, ids.T, strict=True):
        seen = {}
        assert numbers.tolist() == [seen.setdefault(id, len(seen)) for id in column]


@pytest.mark.parametrize(
    ("files", "training", "validation"),
    [
        ({"day_5": 501}, 450, 51),
        ({"day_0": 100, "day_1": 100, "day_2": 61}, 200, 31),
        ({"train.txt": 100, "val.txt": 70, "test.txt": 9}, 100, 70),
    ],
)
def test_the_files_decide_the_splits(dlrm, tmp_path, files, training, validation):
    for name, size in files.items():
        Clicks(size).write(tmp_path / "data" / name)
    summary = dlrm.summary("run", "--data=data", *BRIEF)
    assert any(f"{training} training and {validation}" in x for x in summary["unscored_because"])
    assert any("multi-hot ids are made" in reason for reason in summary["unscored_because"])


def test_bad_text_is_named_by_file_and_line(dlrm, tmp_path):
    lines = Clicks(100).lines() * 400
    lines[-2] = lines[-2].replace("\t", "\tx", 1)
    for name, contents, message in [
        ("late.txt", "\n\n".join(lines).encode(), "late.txt, line 79997: field 2 is 'x"),
        ("cut.txt", Clicks(9).text()[:-100].encode(), "cut.txt, line 9: it has"),
        ("cut.gz", gzip.compress(Clicks(99).text().encode())[:-99], "cut short"),
        ("wide.txt", Clicks(9).text().encode("utf-16"), "UTF-8"),
        ("empty.txt", b"\n", "no rows"),
    ]:
        (tmp_path / name).write_bytes(contents)
        assert message in dlrm.refusal("prepare", f"--data={name}")


def test_a_killed_prepare_goes_on_to_the_same_files(dlrm, tmp_path):
    block = gzip.compress(Clicks(2000, vocabulary=9999).text().encode(), 1)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/day_0.gz").write_bytes(block * 300)
    Clicks(100, seed=1, vocabulary=99999).write(tmp_path / "data/day_1")
    words = ["data", "input.ids=renumbered"]
    with dlrm.start("prepare", f"--data={words[0]}", words[1]) as process:
        # Until there are rows that the manifest does not count.
        while sum(path.stat().st_size for path in tmp_path.rglob("rows.bin")) < 10**7:
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    assert "going on after row" in dlrm("prepare", f"--data={words[0]}", words[1]).stdout
    resumed = prepare(dlrm, *words)
    for file in prepare(dlrm, *words, "--cache=other").iterdir():
        assert file.read_bytes() == (resumed / file.name).read_bytes(), file.name


def test_mending_a_row_repeats_only_its_file_and_leaves_nothing_behind(dlrm, tmp_path):
    for day in range(3):
        Clicks(100, day, vocabulary=999).write(tmp_path / f"data/day_{day}")
    with (tmp_path / "data/day_1").open("a") as day:
        day.write(Clicks(100, 7, vocabulary=10**6).text() * 200 + "1\t2\n")
    words = ["--data=data", "input.ids=renumbered"]
    assert "day_1, line 20101" in dlrm.refusal("prepare", *words)
    Clicks(90, 5, vocabulary=999).write(tmp_path / "data/day_1")
    assert "going on after row 100\n" in dlrm("prepare", *words).stdout
    [resumed] = [path.parent for path in tmp_path.rglob("rows.bin")]
    for file in prepare(dlrm, "data", words[1], "--cache=other").iterdir():
        assert file.read_bytes() == (resumed / file.name).read_bytes(), file.name


def test_a_run_does_not_resume_if_one_count_has_changed(dlrm, tmp_path):
    clicks = Clicks(2000)
    clicks.write(tmp_path / "day_0")
    dlrm("--out=run", "--data=day_0", *BRIEF)
    clicks.write(tmp_path / "moved/day_0")
    dlrm("--out=run", "--resume", "--data=moved", "--max_steps=3")
    clicks.counts[1, 1] += 1
    clicks.write(tmp_path / "moved/day_0")
    assert "other samples" in dlrm.refusal("--out=run", "--resume")


def test_one_label_alone_is_refused_before_training(dlrm, tmp_path):
    clicks = Clicks(3000)
    clicks.labels[2700:] = 0
    clicks.write(tmp_path / "day_0")
    assert "all 300 rows for validation have the label 0" in dlrm.refusal("--data=day_0")


def test_text_a_prepared_folder_and_arrays_train_alike(dlrm, tmp_path):
    clicks = Clicks(400)
    clicks.write(tmp_path / "text/day_0")
    clicks.write_arrays(tmp_path / "arrays", "day_0")
    shutil.copytree(prepare(dlrm, "text"), tmp_path / "prepared")
    text, prepared, arrays = (
        dlrm.summary(f"run-{data}", f"--data={data}", *BRIEF, "precision=fp32")
        for data in ["text", "prepared", "arrays"]
    )
    assert prepared["weights_sha256"] == text["weights_sha256"]
    assert arrays["metrics"] == pytest.approx(text["metrics"], rel=1e-4)
    assert "input.ids=hashed" in dlrm.refusal("--data=prepared", "input.ids=renumbered")


@pytest.mark.parametrize("zip64", [False, True])
def test_multi_hot_archives_give_each_bag_its_ids(dlrm, tmp_path, monkeypatch, zip64):
    Clicks(100).write_arrays(tmp_path / "data", "day_0")
    # Row 1 of a table, and in the last place of its bag row 2.
    bags = {str(i): np.ones((100, size), np.int32) for i, size in enumerate(MULTI_HOT)}
    for bag in bags.values():
        bag[:, -1] = 2
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    np.savez(tmp_path / "data/day_0_sparse_multi_hot.npz", **bags)
    summary = dlrm.summary("run", "--data=data", *BRIEF, "--max_steps=1")
    assert not any("multi-hot" in reason for reason in summary["unscored_because"])

    state = load_file(tmp_path / "run/checkpoints/step-00000001/shard-00000.safetensors")
    for table, size in enumerate(MULTI_HOT):
        [squares] = [x for name, x in state.items() if f"t_cat_{table}.weight/squares" in name]
        assert np.flatnonzero(squares.any(1)).tolist() == ([1, 2] if size > 1 else [2])
        # Where the samples' gradients cancel, the rounding is that of the larger ones.
        expected = (size - 1) ** 2 * squares[2]
        np.testing.assert_allclose(squares[1], expected, atol=1e-4 * expected.max())


def test_bad_arrays_are_named(dlrm, tmp_path):
    def refusal(name, save, *arrays, **named):
        shutil.rmtree(tmp_path / "data", ignore_errors=True)
        Clicks(100).write_arrays(tmp_path / "data", "day_0")
        save(tmp_path / f"data/day_0_{name}", *arrays, **named)
        return dlrm.refusal("prepare", "--data=data")

    assert "should be [100, 26]" in refusal("sparse.npy", np.save, np.ones((99, 26), int))
    assert "row 2: the label is 2" in refusal(
        "labels.npy", np.save, np.r_[0, 1, 2, np.arange(97) % 2]
    )
    assert "float32" in refusal("dense.npy", np.save, np.ones((100, 13), int))
    assert "lacks day_0_labels.npy" in refusal("labels.npy", Path.unlink)
    bags = {str(i): np.ones((100, 2), int) for i in range(26)}
    assert "model.multi_hot" in refusal("sparse_multi_hot.npz", np.savez, **bags)
    assert "compressed" in refusal("sparse_multi_hot.npz", np.savez_compressed, **bags)


def test_prepared_data_and_a_run_stored_in_format_1_still_open(dlrm, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/criteo-v1", tmp_path / "data")
    shutil.copytree(Path(__file__).parents[1] / "stored/dlrm-run-v1", tmp_path / "run")
    stored = json.loads((tmp_path / "run/summary.json").read_text())
    scored = dlrm.summary("eval", "eval", "--weights=run", "--data=data")
    assert scored["weights_sha256"] == stored["weights_sha256"]
    assert scored["metrics"] == pytest.approx(stored["metrics"], rel=1e-4)
    assert dlrm.summary("run", "--resume", "--data=data")["resumed_from_step"] == stored["steps"]

    manifest = tmp_path / "data/criteo.textproto"
    manifest.write_text(manifest.read_text().replace("format_version: 1", "format_version: 2"))
    assert "newer Trainmark" in dlrm.refusal("eval", "--weights=run", "--data=data")


def test_a_header_may_name_other_columns_and_another_order(dlrm, tmp_path):
    words = ["--max_steps=2", "global_batch_size=8", "--seed=1"]
    clicks = Clicks(60)
    expected = dlrm.summary("plain", f"--data={clicks.write(tmp_path / 'plain.txt')}", *words)
    names = ["Label", *(f"I{i}" for i in range(1, 14)), *(f"C{i}" for i in range(1, 27))]
    table = pandas.DataFrame([line.split("\t") for line in clicks.lines()], columns=names)
    forms = {
        "kaggle.csv": table.to_csv(index_label="Id"),
        "pandas.csv": table.to_csv(),
        "sorted.csv": table.assign(note='a, "b"', day1="x")[
            sorted([*names, "note", "day1"])
        ].to_csv(index=False),
    }
    for name, text in forms.items():
        (tmp_path / name).write_text(text)
        summary = dlrm.summary(f"from {name}", f"--data={name}", *words)
        assert (summary["weights_sha256"], summary["metrics"]) == (
            expected["weights_sha256"],
            expected["metrics"],
        )
    (tmp_path / "test.csv").write_text(table[names[1:]].to_csv(index_label="Id"))
    assert "no labels" in dlrm.refusal("--data=test.csv", *words)
    assert len(dlrm("predict", "--weights=plain", "--data=test.csv").stdout.splitlines()) == 60


def test_a_format_that_is_not_read_is_named_with_a_way_to_convert_it(dlrm, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/train.parquet").write_bytes(b"PAR1\x15\x04" + bytes(99) + b"PAR1")
    for data in ["data", "data/train.parquet"]:
        said = dlrm.refusal(f"--data={data}")
        assert "train.parquet: it is Parquet" in said and "read_parquet" in said
    (tmp_path / "day_0.xz").write_bytes(lzma.compress(Clicks(9).text().encode()))
    assert "unxz" in dlrm.refusal("--data=day_0.xz")
