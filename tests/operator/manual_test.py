"""The manual agrees with the programs, and with itself."""

import re
from pathlib import Path

PAGES = [Path("README.md"), *Path("docs").glob("*.md"), *Path("workloads").glob("*/README.md")]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_table_of_keys_is_current():
    current = Path("tools/manual/keys.md").read_text()
    assert Path("docs/keys.md").read_text() == current, "the page's top says how to regenerate it"


def test_links_within_the_manual_lead_somewhere():
    broken = []
    for page in [*PAGES, Path("CHANGELOG.md")]:
        for file, anchor in re.findall(
            r"\]\(([\w./-]+\.(?:md|png))?#?([\w-]*)\)", page.read_text()
        ):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page}: {file}#{anchor}")
    assert len(PAGES) > 20 and broken == []
