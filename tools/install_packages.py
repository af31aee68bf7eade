"""Creates an environment of conda-forge's packages with py-rattler. tools/environment runs it."""

import argparse
import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        ["{} =={} {}".format(*pin.split("=")) for pin in packages],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env()),
    )
    await rattler.install(
        records, prefix, cache / "unpacked", execute_link_scripts=True, show_progress=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("packages", nargs="+", metavar="NAME=VERSION=BUILD")
    options = parser.parse_args()
    try:
        asyncio.run(install(options.prefix, options.cache, options.packages))
    except Exception as error:  # The library's errors have no narrower base class.
        print(f"trainmark: cannot install from conda-forge: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    # The library's threads can crash an interpreter that is shutting down.
    os._exit(0)


if __name__ == "__main__":
    main()
