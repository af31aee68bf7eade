"""The tokens that `prepare` writes are those of the tokenizers library."""

import gzip
import json
import random
import re
import unicodedata

import language
import pytest
import tokenizers

ODD_PIECES = [" ", "  ", "\n", "\r\n", "\t", "\u180e", "\x85", "\xa0", "\u2028", "\x1c", "\0"]
ODD_PIECES += ["'s", "'S", "'\u017f", "'LL", "1234567", "½", "the", " of", "<|", "|>", "\ufeff"]
ODD_PIECES += ["<|endoftext|>", "<|end_of_text|>", "<|im_start|>", "<repo_name>", "ab", "abc"]


@pytest.fixture(scope="module")
def smollm2(tmp_path_factory):
    return language.download_smollm2(tmp_path_factory.mktemp("smollm2"), with_weights=False)


@pytest.fixture(params=["smollm2", "llama3"])
def tokenizer(request, smollm2, sample_data, tmp_path):
    if request.param == "smollm2":
        chosen = tokenizers.Tokenizer.from_file(f"{smollm2}/tokenizer.json")
    else:
        records = language.read_lines(sample_data / "c4/train.json.gz")
        chosen = language.train_tokenizer([one["text"] for one in records], 8000)
        chosen.add_tokens(["ab", "abc", tokenizers.AddedToken("bcd", normalized=False)])
    chosen.save(f"{tmp_path}/tokenizer.json")
    return chosen


def tokenize(llama, file):
    """Returns the documents of one file."""
    keys = ["input.tokenizer=tokenizer.json", f"input.training_name={file.name}"]
    printed = llama("prepare", f"--data={file}", "input.sequence_length=512", *keys).stdout
    return language.cached_documents(re.search("tokenising .* into (.*)", printed)[1])


def end_of(tokenizer):
    return tokenizer.get_vocab().get("<|endoftext|>", tokenizer.token_to_id("<|end_of_text|>"))


def expect_same_tokens(tokenizer, texts, documents):
    end = end_of(tokenizer)
    for text, theirs, ours in zip(texts, tokenizer.encode_batch(texts), documents, strict=True):
        is_same = ours == [*theirs.ids, end]
        assert is_same, ascii(text[:200])


def test_real_text(llama, tokenizer, sample_data):
    for file in sample_data.glob("c4/*.gz"):
        texts = [record["text"] for record in language.read_lines(file)]
        expect_same_tokens(tokenizer, texts, tokenize(llama, file))
    # This file is cut into chunks, and the library gets it whole.
    book = sample_data / "wikitext2/valid.txt.gz"
    text = gzip.decompress(book.read_bytes()).decode()
    expect_same_tokens(tokenizer, [text], tokenize(llama, book))
    end = end_of(tokenizer)
    for file in sample_data.glob("scitldr/*.gz"):
        for example, ours in zip(language.read_lines(file), tokenize(llama, file), strict=True):
            ids, labels = language.encode_example(tokenizer, example, end).values()
            marks = [language.NO_LOSS * (label < 0) for label in labels]
            assert ours == [token + mark for token, mark in zip(ids, marks, strict=True)]


def test_random_unicode(llama, tokenizer, tmp_path):
    draw = random.Random(1)
    # Libraries differ in their version of Unicode, and so in the classes of the newest characters.
    points = [chr(i) for i in range(0x110000) if unicodedata.category(chr(i)) not in {"Cn", "Cs"}]
    pools = [points, points[:0x3000], points[:128], ODD_PIECES, "abcd '"]
    texts = ["".join(draw.choice(draw.choice(pools)) for _ in range(60)) for _ in range(4000)]
    language.write_lines(tmp_path / "odd.jsonl", [{"text": text} for text in texts])
    expect_same_tokens(tokenizer, texts, tokenize(llama, tmp_path / "odd.jsonl"))
    # As plain text it is cut in odd places. A file loses these two characters when it is read.
    whole = re.sub("[\r\0]", "", "x" + "".join(texts) * 4)
    (tmp_path / "odd.txt").write_text(whole)
    expect_same_tokens(tokenizer, [whole], tokenize(llama, tmp_path / "odd.txt"))


# In quadratic time, this test would not end.
def test_a_megabyte_without_a_break(llama, tokenizer, tmp_path):
    letters = "".join(random.Random(1).choices("etaoin", k=2**20))
    texts = [letters, "e" * 2**20, " " * 2**20 + "x", "7" * 2**18, *language.sentences(40)]
    texts += [f"{text}, " * 200 for text in language.sentences(40)]
    language.write_lines(tmp_path / "long.jsonl", [{"text": text} for text in texts])
    expect_same_tokens(tokenizer, texts, tokenize(llama, tmp_path / "long.jsonl"))


@pytest.mark.parametrize(
    ("part", "changes", "name"),
    [
        ("model", {"type": "Unigram"}, "Unigram"),
        ("model", {"byte_fallback": True}, "byte_fallback"),
        ("model", {"dropout": 0.1}, "dropout"),
        ("model", {"merges": ["no such"]}, "merge 1"),
        ("model", {"vocab": []}, "not a sound tokenizer.json"),
        ("normalizer", {"type": "NFC"}, "NFC"),
        ("pre_tokenizer", {"type": "Metaspace"}, "Metaspace"),
        ("pre_tokenizer", {"type": "ByteLevel", "add_prefix_space": True}, "add_prefix_space"),
        ("post_processor", {"type": "RobertaProcessing"}, "RobertaProcessing"),
    ],
)
def test_another_kind_is_refused_by_name(llama, tmp_path, part, changes, name):
    file = json.loads(language.train_tokenizer(language.sentences(9), 270).to_str())
    file[part] = (file[part] or {}) | changes
    (tmp_path / "tokenizer.json").write_text(json.dumps(file))
    (tmp_path / "book.txt").write_text("Once upon a time")
    said = llama.refusal("prepare", "--data=book.txt", "input.tokenizer=.")
    assert name in said and "tokenizer.json" in said
