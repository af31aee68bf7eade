"""Good input for each fuzzer to start from, written by the format's own library if it has one."""

import hashlib
import io
import json
import pickle
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterator

import numpy as np
import safetensors.numpy
import torch
from pycocotools import mask

Seeds = Iterator[bytes]


def pickles() -> Seeds:
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))
    for saved in [model.state_dict(), {"step": 2**40, "ema": dict(model.named_parameters())}]:
        file = io.BytesIO()
        torch.save(saved, file)
        yield zipfile.ZipFile(file).read("archive/data.pkl")
    yield from pickled_poses()


def pickled_poses() -> Seeds:
    position = np.arange(6.0).reshape(3, 2)
    for form in [position, position.astype("f4", order="F"), position.astype("O"), [*position]]:
        for protocol in [2, 4, 5]:
            yield pickle.dumps({"position": form, "yaw": [1, 0.5, np.int32(2)]}, protocol)


def poses() -> Seeds:
    yield from pickled_poses()
    yield b'frame;"X";y;yaw\r\n0;1,5;2;0\r\n1;2;3;0,1\r\n'
    yield b"# x y yaw\n1 2 3e-1\n"


def tensors() -> Seeds:
    arrays = {"a": np.ones((2, 3), "f4"), "b": np.zeros((0, 4), "i8"), "c": np.array(True)}
    yield safetensors.numpy.save(arrays, {"note": "text"})


def arrays() -> Seeds:
    single, archive = io.BytesIO(), io.BytesIO()
    np.save(single, np.ones((2, 3), "f4"))
    np.savez(archive, a=np.arange(3), b=np.array(True))
    yield from [single.getvalue(), archive.getvalue()]


def annotations() -> Seeds:
    polygons = [[1, 1, 8.5, 2, 4, 6], [0, 0, 3, 0, 0, 3]]
    text = mask.merge(mask.frPyObjects(polygons, 7, 9))["counts"].decode()
    for shape in [polygons, *({"size": [7, 9], "counts": runs} for runs in [text, [3, 50, 10]])]:
        one = {"image_id": 1, "category_id": 2, "segmentation": shape, "score": 0.5}
        objects = [one, one | {"bbox": [1, 1, 4, 4], "area": 9, "iscrowd": 1}]
        images = [{"id": 1, "height": 7, "width": 9, "file_name": "a.jpg"}]
        truth = {"images": images, "categories": [{"id": 2, "name": "a"}], "annotations": objects}
        yield f"{json.dumps(truth)}\0{json.dumps([one])}".encode()


def rows() -> Seeds:
    row = ["1", "-1", "", "5.0", *"0123456789", "", *["68fd1e64"] * 25]
    header = ["label", *(f"I{i}" for i in range(13)), *(f"C{i}" for i in range(26))]
    yield "\t".join(row).encode()
    yield "\t".join(row[1:]).encode()
    yield "".join(",".join(line) + ",\r\n" for line in [header, row]).encode()
    yield "\n".join([",".join(["Id", *header]), ",".join(['"a, b"', *row])]).encode()


def logs() -> Seeds:
    for name, score in [("resnet", 0.76), ("maskrcnn", {"BBOX": 0.4}), ("dlrm_dcnv2", 0.81)]:
        values = {"submission_benchmark": name, "train_samples": 5, "eval_samples": 5}
        values |= {"opt_name": "lars", "opt_base_learning_rate": 1, "eval_accuracy": score}
        common = {"time_ms": 1, "metadata": {"file": "common/train/hooks/mllog_hook.cc"}}
        events = [{"key": key, "value": value} | common for key, value in values.items()]
        yield "".join(f"0: :::MLLOG {json.dumps(event)}\n" for event in events).encode()


def host_lists() -> Seeds:
    yield b"r[1-2]n[07-08,11]-ib,login.example"


def manifests() -> Seeds:
    text = b"""format_version: 1 later { list: [1, "a"] }
        position { step: 5 best_score: 0.5 records { key: "auc" value { value: inf step: 2 } } }
        shards { file: "shard-00000.safetensors" sha256: "00" }"""
    yield from [text, b"# sha256 %b\n%b" % (hashlib.sha256(text).hexdigest().encode(), text)]


def prepared() -> Seeds:
    yield b"""format_version: 1 complete: true renumbered: true id_modulus: 7
        sources { rows: 3 vocabulary_sizes: 2 } training_rows: 2 validation_rows: 1"""


def archives() -> Seeds:
    for form in [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]:
        file = io.BytesIO()
        name = "a" * 80 + "/" + "b" * 80
        with tarfile.open(fileobj=file, mode="w", format=form) as archive:
            member, link = tarfile.TarInfo(name), tarfile.TarInfo("link")
            member.size = 3
            archive.addfile(member, io.BytesIO(b"abc"))
            archive.addfile(tarfile.TarInfo("short"))
            link.type, link.linkname = tarfile.LNKTYPE, "short"
            archive.addfile(link)
        yield file.getvalue()[:4096]


def token_indices() -> Seeds:
    for code, size in [(8, 2), (4, 4)]:
        header = struct.pack("<9sQBQQ", b"MMIDIDX", 1, code, 3, 4)
        tables = struct.pack("<3i3q4q", 2, 0, 3, 0, 2 * size, 2 * size, *range(4))
        yield bytes([5 * size, *range(5 * size)]) + header + tables


def tokenizers() -> Seeds:
    yield (
        rb"""{"added_tokens": [{"id": 9, "content": "<s>", "normalized": false}],
        "normalizer": null,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
            {"type": "Digits", "individual_digits": true},
            {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": "\\s+(?!\\S)|b+"}},
            {"type": "ByteLevel", "use_regex": true}]},
        "post_processor": {"type": "TemplateProcessing", "special_tokens": {"s": {"ids": [9]}},
            "single": [{"SpecialToken": {"id": "s"}}, {"Sequence": {}}]},
        "model": {"type": "BPE", "ignore_merges": true, "merges": ["a a", ["\u0120", "aa"]],
            "vocab": {"a": 0, "aa": 1, "\u0120": 2, "\u0120aa": 3}}}"""
        + b"\0aaa<s>  aab 12"
    )


def records() -> Seeds:
    yield from [rb'{"text": "a\u00e9", "id": [1]}', b'{"input": "a", "output": "b"}']
    yield b'{"input_ids": [1, 2], "labels": [-100, 2], "attention_mask": [1, 1]}'


def published_configs() -> Seeds:
    yield b"""{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 8, "head_dim": 4,
        "num_attention_heads": 2, "intermediate_size": 8, "vocab_size": 9, "rope_theta": 5e5,
        "rope_scaling": {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1,
            "high_freq_factor": 4, "original_max_position_embeddings": 9}}"""
    yield b"""{"peft_type": "LORA", "r": 4, "lora_alpha": 8, "target_modules": ["mlp.up_proj"],
        "base_model_name_or_path": "base", "rank_pattern": {}, "use_dora": false}"""


SEEDS: dict[str, Callable[[], Seeds]] = {
    "annotations": annotations,
    "host_list": host_lists,
    "log": logs,
    "manifest": manifests,
    "npy": arrays,
    "pickle": pickles,
    "poses": poses,
    "prepared": prepared,
    "published_config": published_configs,
    "record": records,
    "row": rows,
    "safetensors": tensors,
    "tar": archives,
    "token_index": token_indices,
    "tokenizer": tokenizers,
}
