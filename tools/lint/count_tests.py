"""Prints how many test cases passed, failed and were skipped.

Takes Bazel's folder of test logs as its argument, and the tests' labels on standard input. A case
that skipped itself for want of a GPU is not counted.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def outcomes(report: Path) -> Iterator[str]:
    if not report.exists():
        yield "failed"
        return
    for case in ElementTree.parse(report).iter("testcase"):
        notes = {child.tag for child in case}
        if notes & {"failure", "error"}:
            yield "failed"
        elif "skipped" not in notes:
            yield "passed"
        elif "needs a GPU" not in case.findtext("skipped", ""):
            yield "skipped"


def main() -> None:
    counts: Counter[str] = Counter()
    for label in sys.stdin.read().split():
        folder = label.removeprefix("//").replace(":", "/")
        counts.update(outcomes(Path(sys.argv[1], folder, "test.xml")))
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main()
