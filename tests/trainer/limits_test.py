"""Input past a limit of docs/inputs.md is refused by name, with little memory to do it in."""

import json
import pickle
import struct
import zipfile
import zlib
from collections import OrderedDict

import numpy as np
import pytest
from PIL import Image

DEEP = "[" * 20_000_000
CAP = ["prlimit", f"--data={2 << 30}"]


def refusal(program, *words):
    process = program.start(*words, under=CAP)
    _, stderr = process.communicate()
    assert process.returncode == 2, stderr[:1000]
    return stderr


def test_an_image_with_too_many_pixels(resnet, photos):
    png, jpeg = photos / "val/red/1.png", photos / "val/red/0.jpg"
    file = bytearray(png.read_bytes())
    file[16:24] = struct.pack(">II", 60_000, 60_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    png.write_bytes(file)
    assert "1.png: the image is 60000x60000" in refusal(resnet, "prepare", f"--data={photos}")

    Image.new("RGB", (33, 44)).save(jpeg, progressive=True)
    sizes = [struct.pack(">BHH", 8, *size) for size in [(44, 33), (60_000, 60_000)]]
    jpeg.write_bytes(jpeg.read_bytes().replace(*sizes))
    assert "0.jpg: the image is 60000x60000" in refusal(resnet, "prepare", f"--data={photos}")


def test_a_safetensors_header_that_is_too_long_or_too_deep(resnet, tmp_path):
    with (tmp_path / "long.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", 3 << 30) + b"{")
        file.truncate(4 << 30)
    assert "limit of 100000000" in refusal(resnet, "export", "--weights=long.safetensors")

    header = f'{{"a":{DEEP}'.encode()
    (tmp_path / "deep.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    assert "100 deep" in refusal(resnet, "export", "--weights=deep.safetensors")


class Dict:
    """Pickles as Python 2's OrderedDict did, with pairs that others may share."""

    def __init__(self, pairs):
        self.pairs = pairs

    def __reduce__(self):
        return OrderedDict, (self.pairs,)


@pytest.mark.parametrize("kind", ["values", "entries"])
def test_a_pickle_that_stands_for_too_much(resnet, tmp_path, kind):
    if kind == "values":
        data = b"\x80\x02" + b"N" * 50_000_000
    else:
        pairs = [("a", 1)] * 200_000
        data = pickle.dumps({str(i): Dict(pairs) for i in range(200_000)}, 2)
    with zipfile.ZipFile(tmp_path / "vast.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("archive/data.pkl", data)
        archive.writestr("archive/version", "3")
    assert f"more than 5000000 {kind}" in refusal(resnet, "export", "--weights=vast.pt")


@pytest.mark.parametrize(
    ("size", "cause"), [((60_000, 60_000), "268435456 pixels"), ((4, 60_000), "4194304 columns")]
)
def test_a_mask_that_is_too_large(maskrcnn, tmp_path, size, cause):
    zigzag = [0, 0, 60_000, 4] * 50_000
    truth = {
        "images": [{"id": 1, "height": size[0], "width": size[1]}],
        "categories": [{"id": 1}],
        "annotations": [{"image_id": 1, "category_id": 1, "segmentation": [zigzag]}],
    }
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "none.json").write_text("[]")
    assert cause in refusal(maskrcnn, "eval", "--results=none.json", "--annotations=truth.json")


def test_an_array_with_too_long_a_header(dlrm, tmp_path):
    (tmp_path / "data").mkdir()
    for day in range(2):
        for name, shape, kind in [("dense", 13, "f4"), ("sparse", 26, "i4"), ("labels", 1, "i4")]:
            np.save(tmp_path / f"data/day_{day}_{name}.npy", np.zeros((4, shape), kind))
    with (tmp_path / "data/day_0_dense.npy").open("wb") as file:
        file.write(b"\x93NUMPY\2\0" + struct.pack("<I", 3 << 30))
        file.truncate(4 << 30)
    assert "limit of 65535" in refusal(dlrm, "prepare", "--preset=kaggle", "--data=data")


def test_a_manifest_that_is_too_deep(resnet, tmp_path):
    (tmp_path / "step-1").mkdir()
    (tmp_path / "step-1/manifest.textproto").write_text("later {" * 1_000_000)
    assert "limit of 100" in refusal(resnet, "export", "--weights=step-1")


def test_records_that_are_too_deep(trainmark, tmp_path):
    (tmp_path / "deep.json").write_text(DEEP)
    assert "100 deep" in refusal(trainmark, "accept", "--measurements=deep.json")

    value = "[" * 1_000_000 + "]" * 1_000_000
    events = [("submission_benchmark", '"resnet"'), ("run_start", 0), ("a", value), ("run_stop", 0)]
    line = (
        ':::MLLOG {{"time_ms": 1, "key": "{}", "value": {}, "metadata": {{"status": "success"}}}}\n'
    )
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/result_0.txt").write_text("".join(line.format(*event) for event in events))
    process = trainmark.start("score", "logs", under=CAP)
    assert "line 3 of its log is damaged: it is nested" in "".join(process.communicate())
