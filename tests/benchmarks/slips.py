"""Plant each marked slip in the rough pages of `rough/`, one at a time, and count what is refuted.

A page marks a slip as @right@wrong@. Run from the project's root:  python -m tests.benchmarks.slips
"""

import re
from pathlib import Path

from symbayes.lint import Document, Settings
from symbayes.lint.files import check_document

SLIP = re.compile(r"@([^@]*)@([^@]*)@")


def refuted(text, wrong=None):
    text = SLIP.sub(lambda slip: slip[2] if slip.start() == wrong else slip[1], text)
    findings = check_document(Document("page.md", None, Settings(), text.encode())).findings
    return [one for one in findings if one.status == "refuted"]


def main():
    for page in sorted(Path(__file__).with_name("rough").iterdir()):
        text = page.read_text(encoding="utf-8")
        found = []
        for slip in SLIP.finditer(text):
            line = text.count("\n", 0, slip.start()) + 1
            found.append(any(f.line <= line <= f.end_line for f in refuted(text, slip.start())))
        print(f"{page.name}: {sum(found)} of {len(found)} slips, {len(refuted(text))} false alarms")


if __name__ == "__main__":
    main()
