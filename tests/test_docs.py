"""The examples in the README and the manual are run, page by page, in an empty folder.

A `pycon` block is a doctest and a `python` block has to run. In a `console` block, each
`$ symbayes` or `$ python` line is run, and must print the lines below it, or succeed if there are
none. `...` matches anything. A block below `<!-- file: NAME -->` is saved under that name.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, program):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    for before, block in zip([None, *tokens], tokens, strict=False):
        if block.type != "fence":
            continue
        saved = before and re.fullmatch(r"<!-- file: (\S+) -->\s*", before.content)
        if saved:
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(block.content, encoding="utf-8")
        elif block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
        elif block.info == "pycon":
            _run_doctest(page, block, names)
        elif block.info == "console":
            for command, expected in _COMMAND.findall(block.content):
                if command.startswith(("symbayes ", "python ")):
                    if "pdf" in command:
                        program("pdflatex")
                    _run_command(command, expected)


def _run_doctest(page, block, names):
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner(optionflags=FLAGS)
    test = parser.get_doctest(block.content, names, page.name, str(page), block.map[0] + 1)
    report = []
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


def _run_command(command, expected):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        command,
        shell=True,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    if expected.strip():
        assert doctest.OutputChecker().check_output(expected, run.stdout, FLAGS), (
            f"$ {command}\n{run.stdout}"
        )
    else:
        assert run.returncode == 0, f"$ {command}\n{run.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = [
        t for block in MarkdownIt().parse(page.read_text("utf-8")) for t in block.children or []
    ]
    targets = [str(t.attrGet("href") or t.attrGet("src") or "").partition("#")[0] for t in inline]
    assert [t for t in targets if "://" not in t and not (page.parent / t).exists()] == []
