"""Reading Megatron's token files: the splits, the packing, and what is refused."""

import json
import struct

import numpy as np
import pytest
from megatron import TYPE_CODES, random_documents, write_pair

DOCUMENTS = random_documents(200)
ONE_STEP = ["--seed=1", "--max_steps=1", "precision=fp32"]


def tokens_in(documents):
    return sum(map(len, documents))


def test_every_integer_type_and_way_to_name_a_pair_gives_the_same_run(llama, tmp_path):
    digests = set()
    for dtype, name in zip(TYPE_CODES, ["", "/a.b", "/a.b.bin", "/a.b.idx", "", ""], strict=True):
        write_pair(tmp_path / dtype / "a.b", DOCUMENTS, dtype)
        summary = llama.summary(f"run-{dtype}", f"--data={dtype}{name}", *ONE_STEP)
        digests.add(summary["weights_sha256"])
    assert len(digests) == 1


def test_one_pair_gives_its_last_twentieth_to_validation(llama, tmp_path):
    write_pair(tmp_path / "whole", DOCUMENTS)
    write_pair(tmp_path / "split/train/part", DOCUMENTS[:190])
    write_pair(tmp_path / "split/my_valid_0", DOCUMENTS[190:193])
    write_pair(tmp_path / "split/my_valid_1", DOCUMENTS[193:])
    write_pair(tmp_path / "split/test", DOCUMENTS[:7])
    whole, split = (llama.summary(f"{n}-run", f"--data={n}", *ONE_STEP) for n in ["whole", "split"])
    assert (whole["weights_sha256"], whole["metrics"]) == (
        split["weights_sha256"],
        split["metrics"],
    )
    assert whole["eval_samples"] == (tokens_in(DOCUMENTS[190:]) - 1) // 32

    write_pair(tmp_path / "book", [np.concatenate(DOCUMENTS)[:4000]])
    said = llama("prepare", "--data=book").stdout
    assert "training has 3800 tokens" in said and "validation has 200 tokens" in said


def test_an_epoch_reads_each_token_once_in_an_order_of_the_seed(llama, tmp_path):
    # Without context, the loss on an epoch depends only on which tokens are followed by which. Each
    # document here starts and ends with 0, so the order of the documents does not change that.
    documents = [[0, *one, 0] for one in DOCUMENTS]
    write_pair(tmp_path / "data/train", documents)
    write_pair(tmp_path / "data/val", [np.concatenate(documents)], "i4")
    words = ["--data=data", "input.sequence_length=1", "schedule.peak_learning_rate=0", *ONE_STEP]
    summary = llama.summary("run", *words, f"global_batch_size={tokens_in(documents) - 1}")
    assert summary["losses"]["loss"] == pytest.approx(summary["metrics"]["val_loss"], abs=2e-6)

    # With context, the same weights see other sequences under another seed.
    words = ["--data=data", "--weights=run", "input.sequence_length=1000", "global_batch_size=6"]
    assert (tokens_in(documents) - 1) // 1000 == 6
    losses = [
        llama.summary(f"seed-{seed}", *words, *ONE_STEP, f"--seed={seed}")["losses"]["loss"]
        for seed in [1, 2]
    ]
    assert losses[0] != pytest.approx(losses[1], abs=2e-6)


def test_the_benchmark_takes_its_own_files_from_mlcommons_folder(llama, tmp_path):
    names = ["train.en_6", "train.en_7", "validation-91205-samples.en", "validation.en"]
    for count, name in enumerate(names, start=300):
        documents = random_documents(count, longest=100, seed=count)
        write_pair(tmp_path / f"c4/c4-{name}_text_document", documents, "i4")
    plan = json.loads(llama("plan", "--preset=llama31_8b", "--data=c4").stdout)
    assert "300 training and 302 validation documents" in str(plan["unscored_because"])
    assert "has 1 validation samples, and the benchmark's has 1024" in str(plan["unscored_because"])


def patched(offset, form, value):
    def damage(contents):
        contents = bytearray(contents)
        struct.pack_into(form, contents, offset, value)
        return contents

    return damage


@pytest.mark.parametrize(
    ("ending", "damage", "cause"),
    [
        ("idx", lambda _: b"version https://git-lfs", "not a Megatron index"),
        ("idx", lambda whole: whole[:20], "cut off"),
        ("idx", lambda whole: whole[:-1], "cut off"),
        ("idx", lambda whole: whole + bytes(200), "multimodal"),
        ("idx", patched(9, "<Q", 2), "version 2"),
        ("idx", patched(17, "B", 7), "type code is 7"),
        ("idx", patched(18, "<Q", 2**62 + 200), "damaged"),
        ("idx", patched(34 + 4 * 5, "<i", -1), "document 5 has -1 tokens"),
        ("idx", patched(34 + 800 + 8 * 7, "<q", 2**40), "document 7 starts at byte"),
        ("idx", patched(34 + 2400 + 8 * 9, "<q", 999), "entry 9 of its last table"),
        ("bin", lambda whole: whole[:-2], "the .bin file has"),
        ("bin", patched(2 * len(DOCUMENTS[0]) + 6, "<H", 64), "token 3 of document 1 is 64"),
    ],
)
def test_damage_is_named(llama, tmp_path, ending, damage, cause):
    write_pair(tmp_path / "text", DOCUMENTS)
    file = tmp_path / f"text.{ending}"
    file.write_bytes(damage(file.read_bytes()))
    said = llama.refusal("--data=text", "model.vocabulary=64", "--out=run")
    assert cause in said and f"{tmp_path}/text." in said and not (tmp_path / "run").exists()


def test_data_that_cannot_be_meant_is_refused(llama, tmp_path):
    assert "does not exist" in llama.refusal("--data=nowhere")
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/book.txt").write_text("Once upon a time")
    assert "text needs a tokenizer" in llama.refusal("--data=raw")
    (tmp_path / "raw/train.bin").write_bytes(bytes(100))
    assert "train.idx is missing" in llama.refusal("--data=raw")
    write_pair(tmp_path / "negative", [[3, -1]], "i4")
    assert "token 1 of document 0 is -1" in llama.refusal("--data=negative")
    write_pair(tmp_path / "few", DOCUMENTS[:10])
    assert "lower input.sequence_length" in llama.refusal("--data=few")
    write_pair(tmp_path / "twice/val", DOCUMENTS)
    assert "add input.training_name=val" in llama.refusal("--data=twice")
    write_pair(tmp_path / "twice/train", DOCUMENTS)
    assert "allow.overlapping_splits" in llama.refusal("--data=twice")


def test_a_run_does_not_resume_on_other_tokens(llama, tmp_path):
    write_pair(tmp_path / "text", DOCUMENTS)
    llama("--data=text", "--out=run", *ONE_STEP)
    write_pair(tmp_path / "text", [63 - one for one in DOCUMENTS])
    assert "other samples" in llama.refusal("--out=run", "--resume", "--max_steps=2")
