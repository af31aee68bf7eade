"""Prints docs/keys.md from what the workloads' `describe` commands printed into the given files."""

import json
import sys
from pathlib import Path
from typing import Any

INTRODUCTION = """# Configuration keys

Any of these keys can be set [on the command line or in a preset file](running.md#configuration).
The default applies only if the preset does not set the key, and `config --preset=NAME` prints a
preset's values. Lists of sections, such as [parameter groups](schedules.md#parameter-groups),
can be set only in a preset file.

This page is generated from the `.proto` files. After changing one, run:

```sh
tools/bazel build //tools/manual:keys && install -m 644 bazel-bin/tools/manual/keys.md docs/
```"""
TYPES = {"bool": "true or false", "double": "number", "string": "text"}


def describe_values(key: dict[str, Any]) -> str:
    text = ", ".join(f"`{choice}`" for choice in key["choices"]) or TYPES.get(
        key["type"], "integer"
    )
    for bound, value in key["bounds"].items():
        text += f", {bound.replace('_', ' ')} {value:.10g}"
    return f"list: {text}" if key["is_list"] else text


def print_table(title: str, keys: list[dict[str, Any]]) -> None:
    print(f"\n## {title}\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|")
    for key in keys:
        doc = key["doc"].replace("|", "\\|").replace("<", "\\<").replace("*", "\\*")
        print(f"| `{key['name']}` | {describe_values(key)} | {key['default_value']} | {doc} |")


def main() -> None:
    workloads = [json.loads(Path(file).read_text()) for file in sys.argv[1:]]
    print(INTRODUCTION)
    print_table("Every workload", [key for key in workloads[0]["keys"] if key["is_shared"]])
    for workload in workloads:
        print_table(workload["name"], [key for key in workload["keys"] if not key["is_shared"]])


if __name__ == "__main__":
    main()
