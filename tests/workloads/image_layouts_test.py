"""The same images give the same training, however they are laid out or packed."""

import io
import json
import shutil
import tarfile

import numpy as np
import pytest
import scipy.io
from torchvision.datasets import imagenet

WORDS = ["--max_steps=3", "global_batch_size=8", "--seed=1"]
CLASSES = ["blue", "green", "red"]
SYNSETS = ["n01000000", "n02000000", "n03000000"]


def images(photos, split):
    """Yields the class's number and the file, in the order in which a folder is read."""
    for number, name in enumerate(CLASSES):
        yield from ((number, file) for file in sorted((photos / split / name).iterdir()))


def packed(members, form=tarfile.PAX_FORMAT, mode="w"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode, format=form) as archive:
        for name, contents in members:
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return file.getvalue()


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def class_archives(photos, names):
    for number, name in enumerate(names):
        files = [file for own, file in images(photos, "train") if own == number]
        yield f"{name}.tar", packed((file.name, file.read_bytes()) for file in files)


def flat_validation(photos):
    for i, (number, file) in enumerate(images(photos, "val"), 1):
        yield f"ILSVRC2012_val_{i:08}", number, file.read_bytes()


def as_class_archives(photos, root):
    for name, archive in class_archives(photos, CLASSES):
        write(root / "train" / name, archive)
    shutil.copytree(photos / "val", root / "val")


def as_split_archives(photos, root):
    for split, form in {"train": tarfile.GNU_FORMAT, "val": tarfile.USTAR_FORMAT}.items():
        top = f"./{'long' * 20}/{'name' * 8}/{split}"
        members = [
            (f"{top}/{CLASSES[n]}/{file.name}", file.read_bytes())
            for n, file in images(photos, split)
        ]
        write(root / f"{split}.tar", packed([*members, (f"{top}/red/._1.png", b"clutter")], form))


def as_webdataset(photos, root):
    for split in ["train", "val"]:
        members = []
        for i, (number, file) in enumerate(images(photos, split)):
            members += [
                (f"{i}.cls", b"%d\n" % number),
                (f"{i}{file.suffix}", file.read_bytes()),
                (f"{i}.json", b"{}"),
                (f"{i}.depth.png", b"not read"),
            ]
        for shard, part in enumerate([members[:28], members[28:]]):
            write(root / f"mine-{split}-{shard:04}.tar", packed(part))


def as_kaggle_ships_imagenet(photos, root):
    shutil.copytree(photos / "train", root / "ILSVRC/Data/CLS-LOC/train")
    lines = ["\ufeffImageId,PredictionString"]
    for name, number, contents in flat_validation(photos):
        write(root / f"ILSVRC/Data/CLS-LOC/val/{name}.JPEG", contents)
        lines.insert(1, f"{name},{CLASSES[number]} 1 1 9 9 {CLASSES[number]} 2 2 8 8 ")
    (root / "LOC_val_solution.csv").write_text("\r\n".join(lines))


def as_tiny_imagenet(photos, root):
    for name in CLASSES:
        shutil.copytree(photos / "train" / name, root / "train" / name / "images")
    lines = []
    for name, number, contents in flat_validation(photos):
        write(root / f"val/images/{name}.JPEG", contents)
        lines.append(f"{name}.JPEG\t{CLASSES[number]}\t0\t0\t9\t9\n")
    (root / "val/val_annotations.txt").write_text("".join(lines))


def as_imagenet_is_shipped(photos, root):
    write(root / "ILSVRC2012_img_train.tar", packed(class_archives(photos, SYNSETS)))
    validation = list(flat_validation(photos))
    write(
        root / "ILSVRC2012_img_val.tar",
        packed((f"{name}.JPEG", file) for name, _, file in validation),
    )
    # The devkit numbers the classes in an order of its own.
    order = [2, 0, 1]
    fields = ["ILSVRC2012_ID", "WNID", "words", "gloss", "num_children"]
    rows = [(i + 1, SYNSETS[number], "a colour", "in 2012", 0) for i, number in enumerate(order)]
    synsets = np.array(rows, dtype=[(field, object) for field in fields])
    scipy.io.savemat(meta := io.BytesIO(), {"synsets": synsets}, do_compression=True)
    numbers = b"".join(b"%d\n" % (order.index(number) + 1) for _, number, _ in validation)
    files = {"meta.mat": meta.getvalue(), "ILSVRC2012_validation_ground_truth.txt": numbers}
    members = [(f"ILSVRC2012_devkit_t12/data/{name}", file) for name, file in files.items()]
    write(root / "ILSVRC2012_devkit_t12.tar.gz", packed(members, mode="w:gz"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imagenet, "_verify_archive", lambda *_: None)
        imagenet.parse_devkit_archive(root)
    assert imagenet.load_meta_file(root)[1] == [SYNSETS[number] for _, number, _ in validation]


@pytest.mark.parametrize(
    "lay_out",
    [
        as_class_archives,
        as_split_archives,
        as_webdataset,
        as_kaggle_ships_imagenet,
        as_tiny_imagenet,
        as_imagenet_is_shipped,
    ],
)
def test_a_layout_trains_and_evaluates_as_class_folders_do(resnet, photos, tmp_path, lay_out):
    expected = resnet.summary("folders", f"--data={photos}", *WORDS)
    lay_out(photos, tmp_path / "data")
    summary = resnet.summary("run", "--data=data", *WORDS)
    for key in ["weights_sha256", "metrics", "eval_samples", "content_sha256"]:
        assert summary[key] == expected[key]
    assert resnet.summary("again", "eval", "--weights=run")["metrics"] == expected["metrics"]
    assert len(resnet("predict", "--weights=run", "--data=data").stdout.splitlines()) == 63


def test_faults_of_archives_are_named(resnet, photos, tmp_path):
    as_webdataset(photos, tmp_path / "data")
    shard = tmp_path / "data/mine-train-0001.tar"
    whole = shard.read_bytes()
    for contents, said in {
        whole[: len(whole) // 2]: "it is cut short",
        b"x" + whole[1:]: "damaged at byte 0",
        packed([("a.jpg", b"")], mode="w:gz"): "gunzip",
        packed([("a.cls", b"cat")]): "a.cls should hold the number of a class",
        packed([("a.jpg", b"")]): "a.jpg has no class",
        packed([("a.jpg", b"?"), ("a.cls", b"2")]): "a.jpg: it is not JPEG",
        packed([("a.tar", packed([("b.tar", whole)]))]): "nest more than 2 deep",
    }.items():
        shard.write_bytes(contents)
        refusal = resnet.refusal("--data=data", *WORDS)
        assert str(shard) in refusal and said in refusal


def test_one_folder_of_classes_is_divided_by_a_stable_rule(resnet, photos, tmp_path):
    # Among vehicles, "train" is a class.
    (photos / "train/red").rename(photos / "train/train")
    data = (photos / "train").rename(tmp_path / "vehicles")

    def held_out(out, *words):
        return resnet.summary(out, "eval", "--weights=run", f"--data={data}", *words)

    summary = resnet.summary("run", f"--data={data}", *WORDS)
    assert 3 <= summary["eval_samples"] <= 18
    assert held_out("same")["metrics"] == summary["metrics"]
    assert held_out("all", "input.validation_share=1")["eval_samples"] == 48
    data = data.rename(tmp_path / "moved")
    assert held_out("elsewhere")["metrics"] == summary["metrics"]
    # Were the choice by position, removing one image would move others across.
    counts = []
    for file in sorted((data / "blue").iterdir())[:6]:
        file.unlink()
        counts.append(held_out(f"without {file.name}")["eval_samples"])
    assert counts == sorted(counts, reverse=True)


def test_splits_with_other_names_do_not_pass_for_classes(resnet, photos):
    (photos / "train").rename(photos / "seg_train")
    (photos / "val").rename(photos / "seg_test")
    assert "do not look like classes" in resnet.refusal(f"--data={photos}", *WORDS)


def test_data_that_would_be_mislabelled_mixed_or_left_out_is_refused(resnet, photos, tmp_path):
    def samples(split, folder, sidecar):
        for i, (number, file) in enumerate(images(photos, split)):
            yield f"{folder}{i}.png", file.read_bytes()
            yield f"{folder}{i}.{sidecar}", b"%d" % number

    for shard, split in enumerate(["train", "val"]):
        write(tmp_path / f"captions/shard-{shard}.tar", packed(samples(split, "", "txt")))
    assert "has no .cls file" in resnet.refusal("--data=captions", *WORDS)
    both = [*samples("train", "train/", "cls"), *samples("val", "val/", "cls")]
    write(tmp_path / "both.tar", packed(both))
    assert "give each split a folder or an archive" in resnet.refusal("--data=both.tar", *WORDS)
    (photos / "val/red").rename(photos / "bus")
    shutil.rmtree(photos / "val")
    assert "bus has images that would be left out" in resnet.refusal(f"--data={photos}", *WORDS)
    (photos / "bus").rename(photos / "test")
    assert "are held out" in resnet(f"--data={photos}", *WORDS).stdout


def test_roboflows_copies_of_a_photograph_stay_on_one_side(resnet, photos):
    shutil.rmtree(photos / "val")
    for i, (_, file) in enumerate(list(images(photos, "train"))):
        file.rename(file.with_name(f"photo{i // 8}_png.rf.{i:032x}.png"))
    assert resnet.summary("run", f"--data={photos}", *WORDS)["eval_samples"] == 3 * 8


def test_classes_txt_names_the_numbers_of_a_webdataset(resnet, photos, tmp_path):
    as_webdataset(photos, tmp_path / "data")
    (tmp_path / "data/classes.txt").write_text("\n".join(CLASSES))
    resnet(
        "--out=run",
        "--data=data",
        "--seed=1",
        "global_batch_size=8",
        "--max_steps=40",
        "target.enabled=false",
    )
    printed = resnet("predict", "--weights=run", f"--data={photos}/val/red").stdout
    assert {json.loads(line)["label"] for line in printed.splitlines()} == {"red"}
