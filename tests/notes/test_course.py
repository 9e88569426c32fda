"""The course in derivations/ builds cleanly, covers the catalogue, and passes `check`."""

import ast
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import symbayes
from symbayes.notes import building
from symbayes.notes.contents import Derived
from symbayes.notes.scripts import collect

SCRIPTS = sorted((Path(__file__).parents[2] / "derivations").glob("*.py"))


@pytest.fixture(scope="module")
def chapters():
    return [notes.contents for notes in collect(SCRIPTS)]


@pytest.fixture(scope="module")
def markdown(chapters, tmp_path_factory):
    path = tmp_path_factory.mktemp("course") / "course.md"
    building.build({path: building.document(chapters)}, "markdown")
    return path


def test_every_entry_of_the_catalogue_is_derived_once(chapters):
    derived = [i for chapter in chapters for i in chapter.items if isinstance(i, Derived)]
    assert sorted(item.name for item in derived if item.steps and item.name) == sorted(
        symbayes.catalogue()
    )


def test_the_scripts_use_the_public_interface_alone():
    for node in (node for script in SCRIPTS for node in ast.walk(ast.parse(script.read_bytes()))):
        if isinstance(node, ast.ImportFrom):
            assert node.module == "symbayes"
            assert {alias.name for alias in node.names} <= set(symbayes.__all__)


def test_a_script_runs_alone():
    script = SCRIPTS[0].with_name("beta.py")
    done = subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Beta(12, 12)" in done.stdout


def test_no_chapter_refers_to_another_by_name(chapters):
    for chapter in chapters:
        assert building.document([chapter]).text().startswith(chapter.title[0])


@pytest.mark.parametrize("layout", ["page", "wide-slide"])
def test_the_pdf_has_no_overfull_line_and_no_undefined_reference(
    chapters, layout, program, tmp_path
):
    program("pdflatex")
    laid_out = [replace(chapter, layout=layout) for chapter in chapters]
    built = building.build({tmp_path / "course.pdf": building.document(laid_out)}, "pdf")
    assert built.warnings == ()
    command = [program("pdftotext"), "-layout", built.paths[0], "-"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert "??" not in printed
    # TeX counts for itself, and has to come to the numbers that the other formats print.
    cited = r"By\s+\((\d\.\d+)\)"
    assert re.findall(cited, printed) == re.findall(cited, building.document(chapters).text()) != []


@pytest.mark.parametrize(("name", "layout"), [("lecture", "wide-slide"), ("sheet", "page")])
def test_the_ab_test_material_builds_cleanly(name, layout, cli, program, tmp_path):
    program("pdflatex")
    script = SCRIPTS[0].parent / "ab_testing" / f"{name}.py"
    result = cli("run", script, "--layout", layout, "--out", tmp_path)
    assert (result.exit_code, result.stderr) == (0, "")
    assert (tmp_path / f"{name}.pdf").exists()


def test_the_markdown_renders_in_katex(markdown, katex):
    written = markdown.read_text(encoding="utf-8")
    assert katex(written) > 500
    figures = re.findall(r"^!\[.*\]\((.*)\)$", written, re.MULTILINE)
    assert figures
    assert all((markdown.parent / figure).is_file() for figure in figures)


def test_check_refutes_nothing_and_decides_most(markdown):
    findings = [f for f in symbayes.check([markdown]) if f.status != "given"]
    assert len(findings) > 200
    assert [finding for finding in findings if finding.status in ("refuted", "suspect")] == []
    assert sum(finding.status != "undecided" for finding in findings) > 0.65 * len(findings)
