"""Images of every format give Pillow's pixels, and what is no image is skipped or named."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

ONE_STEP = ["--max_steps=1", "global_batch_size=2", "--seed=1"]
TURNED = Image.Exif()
TURNED[0x0112] = 6
# The name, Pillow's mode, and the options for saving.
FORMS = [
    *[(f"{mode}.bmp", mode, {}) for mode in ["1", "L", "P", "RGB", "RGBA"]],
    *[(f"{mode}.ppm", mode, {}) for mode in ["1", "L", "RGB"]],
    *[(f"{mode}.tif", mode, {}) for mode in ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"]],
    *[(f"{how}.tiff", "RGB", {"compression": how}) for how in ["tiff_lzw", "packbits", "jpeg"]],
    ("big.tif", "RGB", {"big_tiff": True}),
    ("big turned.tif", "RGB", {"big_tiff": True, "exif": TURNED}),
    ("turned.tif", "RGB", {"exif": TURNED}),
    ("lossy.webp", "RGB", {}),
    ("alpha.webp", "RGBA", {"lossless": True}),
    ("turned.webp", "RGB", {"exif": TURNED}),
    ("palette.gif", "P", {}),
    ("clear.gif", "P", {"transparency": 3, "interlace": True}),
    ("bmp.jpg", "RGB", {"format": "BMP"}),
    *[
        (
            f"several.{ending}",
            "RGB",
            {"save_all": True, "append_images": [Image.new("RGB", (37, 26))]},
        )
        for ending in ["gif", "tif", "webp"]
    ],
]


def picture(mode):
    pixels = np.random.default_rng(0).integers(1, 256, size=(5, 7, 4), dtype=np.uint8)
    image = Image.fromarray(pixels).resize((37, 26))
    return (image if "A" in mode else image.convert("RGB")).convert(mode)


def write_unusual_forms(folder):
    """Makes files that other programs write and Pillow only reads."""
    gif = (folder / "palette.gif").read_bytes()
    (folder / "no trailer.gif").write_bytes(gif[:-1])
    (folder / "canvas.gif").write_bytes(gif[:6] + struct.pack("<HH", 50, 40) + gif[10:])
    (folder / "padded.bmp").write_bytes((folder / "RGB.bmp").read_bytes() + bytes(2))
    pixels = (folder / "RGBA.bmp").read_bytes()[54:]
    masks = struct.pack("<4I", 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
    version_5 = (struct.pack("<IiiHHII16x", 124, 37, 26, 1, 32, 3, len(pixels)) + masks).ljust(
        124, b"\0"
    )
    header = struct.pack("<2sI4xI", b"BM", 138 + len(pixels), 138)
    (folder / "fields.bmp").write_bytes(header + version_5 + pixels)


def test_every_format_gives_pillows_pixels(resnet, tmp_path):
    (tmp_path / "images").mkdir()
    for name, mode, options in FORMS:
        picture(mode).save(tmp_path / "images" / name, **options)
    (tmp_path / "images/text.pgm").write_text("P2\n# A comment.\n2 2\n255\n0 90\n180 255\n")
    write_unusual_forms(tmp_path / "images")
    files = list((tmp_path / "images").iterdir())
    for file in files:
        rgb = ImageOps.exif_transpose(Image.open(file)).convert("RGB")
        Image.fromarray(np.asarray(rgb)).save(f"{file}.png")
    resnet("--out=run", "--seed=1", "--max_steps=20")
    printed = resnet("predict", "--weights=run", "--data=images", "precision=fp32").stdout
    records = [json.loads(line) for line in printed.splitlines()]
    chance = {Path(record["file"]).name: record["probability"] for record in records}
    assert {file.name: chance[file.name] for file in files} == pytest.approx(
        {file.name: chance[f"{file.name}.png"] for file in files}, rel=1e-5
    )
    assert chance["RGB.bmp"] != pytest.approx(chance["turned.tif"], rel=1e-4)


def test_all_broken_files_of_both_splits_are_named_in_one_run(resnet, photos):
    endings = ["jpg", "png", "bmp", "gif", "ppm", "tif", "webp"]
    broken = [
        photos / ["train/red", "val/blue"][i % 2] / f"x.{end}" for i, end in enumerate(endings)
    ]
    for file in broken:
        picture("RGB").resize((200, 200)).save(file)
        file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    (photos / "val/red/phone.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    picture("RGB").save(short := photos / "val/red/short.bmp")
    short.write_bytes(short.read_bytes()[:28] + b"\x10" + short.read_bytes()[29:])
    for _ in ["with an empty cache", "and again"]:
        said = resnet.refusal(f"--data={photos}", *ONE_STEP)
        assert all(f"{file}: broken" in said for file in broken), said
        assert "phone.heic: it is HEIC" in said and "convert it" in said
        assert "short.bmp: it is a BMP of 16 bits" in said


def test_what_cameras_and_systems_leave_is_skipped_and_counted(resnet, photos):
    before = resnet.summary("before", f"--data={photos}", *ONE_STEP)
    for name in [
        "IMG_1.AAE",
        "IMG_1.MOV",
        "IMG_2.CR2",
        "0.jpg:Zone.Identifier",
        "Thumbs.db",
        "._0.jpg",
    ]:
        (photos / "train/red" / name).write_text("no image")
    assert "5 files are skipped" in resnet("--out=after", f"--data={photos}", *ONE_STEP).stdout
    after = json.loads((resnet.folder / "after/summary.json").read_text())
    assert after["weights_sha256"] == before["weights_sha256"]


def test_a_size_past_the_limit_is_refused_from_the_header(resnet, photos):
    huge = (20_000).to_bytes(4, "little")
    picture("RGB").save(file := photos / "train/red/x.bmp")
    file.write_bytes(file.read_bytes()[:18] + 2 * huge + file.read_bytes()[26:])
    (photos / "train/red/x.ppm").write_text("P6 20000 20000 255\n")
    (photos / "train/red/x.gif").write_bytes(
        b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0" + 2 * huge[:2] + b"\0\2"
    )
    assert resnet.refusal(f"--data={photos}", *ONE_STEP).count("above the limit") == 3
