"""Files of text as people have them, and the cache of their tokens."""

import gzip
import json
import signal
import time

import language
import pytest
from language import examples, sentences, write_lines

KEYS = ["input.tokenizer=tokenizer.json"]


@pytest.fixture(autouse=True)
def tokenizer(tmp_path):
    made = language.train_tokenizer(sentences(200), 288)
    made.save(f"{tmp_path}/tokenizer.json")
    return made


def digest(llama, data):
    return json.loads(llama("plan", f"--data={data}", *KEYS).stdout)["data_sha256"]


@pytest.mark.parametrize("ending", ["txt", "jsonl"])
def test_however_a_file_was_saved_it_gives_the_same_tokens(llama, tmp_path, ending):
    lines = sentences(20_000)
    if ending == "jsonl":
        lines = [json.dumps({"id": 1, "text": line}, ensure_ascii=False) for line in lines]
    clean = ("\n".join(lines) + "\n").encode()
    forms = {
        f"clean.{ending}": clean,
        f"Windows.{ending.upper()}": b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"),
        f"old mac.{ending}": clean.replace(b"\n", b"\r"),
        f"joined.{ending}.gz": gzip.compress(clean[:1000]) + gzip.compress(clean[1000:]),
    }
    if ending == "jsonl":
        forms["loose.json"] = clean.replace(b"\n", b" \n\n").strip()
    for name, contents in forms.items():
        (tmp_path / name).write_bytes(contents)
    assert len({digest(llama, name) for name in forms}) == 1


def test_examples_that_are_cut_or_dropped_are_counted(llama, tmp_path):
    rows = [{"input_ids": [i, 2, 3], "labels": [-100, 2, 3]} for i in range(30)]
    rows += [{"input_ids": [1] * 40}] * 2 + [{"input_ids": [1, 2], "labels": [1, -100]}]
    rows += [{"input_ids": [1] * 40, "labels": [-100] * 32 + [1] * 8}] * 3
    write_lines(tmp_path / "data/train.jsonl", rows)
    padded = {"input_ids": [0, 5, 6, 0], "attention_mask": [0, 1, 1, 0]}
    write_lines(tmp_path / "data/test.jsonl", [padded])
    (tmp_path / "data/README.md").write_text("Not data")
    (tmp_path / "data/more.csv").write_text("a,b")
    printed = llama("--data=data", "--out=run", "--max_steps=2").stdout
    assert "training has 32 examples with 154 tokens; 2 were cut and 3 dropped" in printed
    assert "1 dropped for having no label" in printed
    assert "validation has 1 examples with 2 tokens" in printed
    assert "not reading more.csv\n" in printed
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    speed = summary["train_samples_per_second"] * 154 / 32
    assert summary["tokens_per_second"] == pytest.approx(speed)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "cut short or is not JSON"),
        (b'[{"text": "a"}]', "jq -c"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": null}', "'text' is not a string"),
        (b'{"prompt": "a", "completion": "b"}', "it has prompt, completion"),
        (b'{"input": "a"}', "no 'output'"),
        (b'{"input": "a", "output": "b"}', "only one kind"),
        (b'{"instruction": "a", "input": "", "output": "b"}', "'instruction'"),
        (b'{"input_ids": [1, 2], "labels": [2, 3]}', "do not shift"),
        (b'{"input_ids": [1, 2], "labels": [1]}', "differs in length"),
        (b'{"input_ids": [1.5]}', "not a whole number"),
    ],
)
def test_a_bad_line_is_named(llama, tmp_path, line, cause):
    (tmp_path / "data.jsonl").write_bytes(b'{"text": "good"}\n\n' * 20_000 + line)
    said = llama.refusal("--data=data.jsonl", "--out=run", *KEYS)
    assert "data.jsonl, line 40001" in said and cause in said and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.txt", b"good\ncaf\xe9\n", "line 2: it is not UTF-8"),
        ("a.txt", "text".encode("utf-16"), "not UTF-8"),
        ("a.txt", b" \n", "holds no text"),
        ("a.txt", b"x" * 2**24, "16 MiB"),
        ("a.txt.gz", gzip.compress(b"text " * 999)[:-9], "cut off"),
        ("a.parquet", b"PAR1\x15\x04", "Parquet"),
        ("a.jsonl.zst", b"\x28\xb5\x2f\xfd", "Zstandard"),
        ("a.jsonl", b'{"input_ids": [1]}\n{"input_ids": [999]}', "line 2 has the token 999"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_named(llama, tmp_path, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    said = llama.refusal("prepare", f"--data={name}", *KEYS)
    assert name in said and cause in said


def test_the_files_of_each_split_are_named(llama, tmp_path):
    for seed, name in enumerate(["a", "b", "dev", "test"]):
        write_lines(tmp_path / f"data/{name}.jsonl", examples(9, seed))
    printed = llama("prepare", "--data=data", "input.sequence_length=128", *KEYS).stdout
    assert "training reads a.jsonl, b.jsonl" in printed and "validation reads dev.jsonl" in printed
    assert "note: not reading test.jsonl" in printed


def test_validation_that_repeats_training_is_refused(llama, tmp_path):
    write_lines(tmp_path / "data/train.jsonl", examples(50, seed=1))
    write_lines(tmp_path / "data/val.jsonl", examples(50, seed=1)[:9] + examples(1, seed=2))
    said = llama.refusal("prepare", "--data=data", "input.sequence_length=128", *KEYS)
    assert "9 of 10 validation examples" in said


def test_a_killed_prepare_goes_on_and_damage_is_found(llama, tmp_path):
    (tmp_path / "books").mkdir()
    (tmp_path / "books/a.txt").write_text("A short one.")
    (tmp_path / "books/b.txt").write_text("\n".join(sentences(5000)) * 150)
    words = ["prepare", "--data=books", "threads=1", *KEYS]
    process = llama.start(*words)
    while not (states := list(tmp_path.glob("cache/data/tokens-v1/*/state"))):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert "going on after" in llama(*words).stdout
    assert "tokenising" not in llama(*words).stdout
    llama("prepare", "--data=books", "--cache=fresh", *KEYS)
    folder = states[0].parent
    for name in ["tokens.bin", "documents.bin"]:
        fresh = tmp_path / "fresh/tokens-v1" / folder.name / name
        is_same = (folder / name).read_bytes() == fresh.read_bytes()
        assert is_same
        with (folder / name).open("r+b") as file:
            file.write(b"\1\2")
        assert f"remove {folder}" in llama.refusal(*words)


def test_a_model_learns_from_text_and_writes_some(llama, tmp_path):
    (tmp_path / "book.txt").write_text("the red cat sees a green dog.\n" * 2000)
    llama("--data=book.txt", "--out=run", "--nproc=2", "target.at_most=0.05", *KEYS)
    # The run has a copy.
    (tmp_path / "tokenizer.json").write_text("changed")
    (tmp_path / "prompts.txt").write_text("\nthe red cat\n")
    printed = llama("predict", "--weights=run", "--data=prompts.txt", "generation.max_tokens=20")
    record = json.loads(printed.stdout)
    assert record["line"] == 2 and record["text"].startswith(" sees a green dog.\n")
    assert (len(record["tokens"]), record["ended"]) == (20, False)
