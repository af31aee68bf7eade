"""Turns the bundle into a wheel, or into an archive that also carries LibTorch and CUDA."""

import argparse
import base64
import hashlib
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

TAG = "py3-none-manylinux_2_28_x86_64"


def files_of_wheel(bundle: Path, info: str, metadata: str) -> Iterator[tuple[str, bytes, int]]:
    """Yields the name, contents and mode of each file but the wheel's record."""
    with tarfile.open(bundle) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield member.name, file.read(), member.mode
    yield "trainmark/__init__.py", Path(__file__).with_name("wheel_entry.py").read_bytes(), 0o644
    for name, text in {
        "METADATA": metadata,
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: trainmark\nRoot-Is-Purelib: false\nTag: {TAG}\n",
        "entry_points.txt": "[console_scripts]\ntrainmark = trainmark:main\n",
    }.items():
        yield f"{info}/{name}", text.encode(), 0o644


def write_wheel(bundle: Path, out: Path, version: str, torch_version: str) -> None:
    info = f"trainmark-{version}.dist-info"
    metadata = (
        f"Metadata-Version: 2.1\nName: trainmark\nVersion: {version}\n"
        "Summary: MLPerf-style training workloads in C++\nRequires-Python: >=3.10\n"
        # A published wheel's version lacks the suffix that names its CUDA, such as +cu130.
        f"Requires-Dist: torch=={torch_version.partition('+')[0]}\n"
    )
    with zipfile.ZipFile(out, "w") as wheel:

        def add(name: str, contents: bytes, mode: int) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode) << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)

        record = ""
        for name, contents, mode in files_of_wheel(bundle, info, metadata):
            add(name, contents, mode)
            digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
            record += f"{name},sha256={digest.decode()},{len(contents)}\n"
        add(f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode(), 0o644)


def write_standalone(bundle: Path, out: Path, torch: Path) -> None:
    packages = torch.resolve().parent
    # The libraries keep their places, since they find each other by relative paths.
    patterns = ["torch/version.py", "torch/lib/*.so*", "nvidia/*/lib/*.so*"]
    patterns += [f"{name}*.dist-info/**/LICEN[SC]E*" for name in ["torch-", "nvidia_"]]
    patterns += ["torch-*.dist-info/**/NOTICE"]
    files = {file for each in patterns for file in packages.glob(each, case_sensitive=False)}

    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(bundle) as source, tarfile.open(out, "w", dereference=True) as archive:
        for member in source:
            archive.addfile(member, source.extractfile(member))
        for file in sorted(files):
            if file.is_file() and file.name != "libtorch_python.so":
                place = f"trainmark/libtorch/{file.relative_to(packages)}"
                archive.add(file, place, filter=without_owner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["bundle", "settings", "out"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("version")
    options = parser.parse_args()
    settings = dict(line.split("=", 1) for line in options.settings.read_text().splitlines())
    if not settings["wheel"]:
        sys.exit(f"error: {options.out.name} needs a PyTorch wheel; set TRAINMARK_LIBTORCH")
    if options.out.suffix == ".whl":
        write_wheel(options.bundle, options.out, options.version, settings["libtorch"])
    else:
        write_standalone(options.bundle, options.out, Path(settings["wheel"]))


if __name__ == "__main__":
    main()
