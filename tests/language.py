"""Makes tokenizers, published models and files of text, and reads the cache of tokens."""

import gzip
import json
import random
from pathlib import Path

import huggingface_hub
import numpy as np
import tokenizers
from tokenizers import pre_tokenizers, processors

LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
WORDS = "the a red green cat dog sees finds 12 2026 naïve 猫 it's ... and of".split()  # noqa: SIM905
NO_LOSS = 2**31


def download_smollm2(folder, with_weights=True):
    names = ["config.json", "tokenizer.json", "tokenizer_config.json"]
    for name in names + ["model.safetensors"] * with_weights:
        huggingface_hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M", name, local_dir=folder)
    return Path(folder)


def sentences(count, seed=0, longest=12):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randint(5, longest))) for _ in range(count)]


def train_tokenizer(texts, size):
    """It has the pattern, the options and the special tokens of Llama 3's."""
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ignore_merges=True))
    split = pre_tokenizers.Split(tokenizers.Regex(LLAMA3_PATTERN), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, as_bytes])
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=size - 2, initial_alphabet=as_bytes.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_special_tokens(["<|begin_of_text|>", "<|end_of_text|>"])
    begin = ("<|begin_of_text|>", tokenizer.token_to_id("<|begin_of_text|>"))
    template = processors.TemplateProcessing(f"{begin[0]} $A", special_tokens=[begin])
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), template])
    return tokenizer


def publish_model(folder, seed=0, **settings):
    """Saves a small random model in several files, with a tokenizer. Returns both."""
    # These take seconds to import, and most tests of text need neither.
    import torch
    import transformers

    tokenizer = train_tokenizer(sentences(200), 288)
    rope = {"rope_type": "llama3", "rope_theta": 500.0, "original_max_position_embeddings": 24}
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
    config = transformers.LlamaConfig(
        vocab_size=288,
        num_attention_heads=2,
        num_key_value_heads=1,
        initializer_range=0.1,
        bos_token_id=286,
        eos_token_id=287,
        rope_parameters=rope | {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0},
        **shape | settings,
    )
    torch.manual_seed(seed)
    model = transformers.LlamaForCausalLM(config).eval()
    model.save_pretrained(folder, max_shard_size="100KB")
    tokenizer.save(f"{folder}/tokenizer.json")
    return model, tokenizer


def write_lines(file, records):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text("".join(json.dumps(record) + "\n" for record in records))


def read_lines(file):
    with gzip.open(file) as lines:
        return [json.loads(line) for line in lines]


def cached_documents(folder):
    """The documents in one folder of the cache, as lists of tokens."""
    ends = np.fromfile(Path(folder, "documents.bin"), "i8")[::2]
    tokens = np.fromfile(Path(folder, "tokens.bin"), "u4")
    return [part.tolist() for part in np.split(tokens, ends[:-1])]


def examples(count, seed):
    inputs, outputs = sentences(count, seed), sentences(count, seed + 1000, longest=6)
    return [{"input": one, "output": other} for one, other in zip(inputs, outputs, strict=True)]


def encode_example(tokenizer, example, end):
    prompt = tokenizer.encode(example["input"] + "\n").ids
    answer = [*tokenizer.encode(example["output"], add_special_tokens=False).ids, end]
    return {"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer}


def losses_of_examples(model, rows):
    """Returns each row's mean loss, and the mean over all their labels."""
    import torch

    tensors = [{key: torch.tensor([values]) for key, values in row.items()} for row in rows]
    means = torch.stack([model(**row).loss for row in tensors])
    counts = torch.stack([row["labels"][0, 1:].ge(0).sum() for row in tensors])
    return means, (means * counts).sum() / counts.sum()
