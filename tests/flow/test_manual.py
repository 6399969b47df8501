import html
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import typer
from manual import follow, steps
from nbclient import NotebookClient

import codonmesh
from codonmesh.flow.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if any(steps(p))], ids=lambda path: path.stem)
def test_the_page_works_as_written(page, tmp_path):
    assert follow(page, tmp_path) > 0


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ echo 3 hops\n3 jumps\n```\n",
        "```python\nprint('3 hops')\n```\n\n```text\n3 jumps\n```\n",
    ],
)
def test_a_page_that_shows_other_output_fails(text, tmp_path):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError, match="3 jumps"):
        follow(tmp_path / "page.md", tmp_path)


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert (tmp_path / "out/tour/DATASHEET.md").exists()


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_the_example_runs(example, tmp_path):
    command = [sys.executable, example, tmp_path / "its output"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout


def test_make_run_is_codonmesh_run():
    plan = subprocess.run(["make", "-n", "run"], cwd=ROOT, capture_output=True, text=True).stdout
    assert "-m codonmesh.flow run\n" in plan


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = text_of(PAGES[0])
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)}" not in readme] == []


def test_the_code_points_only_to_pages_that_exist():
    layers = ("api", "model", "floorplan", "hdl", "sim", "flow", "examples")
    files = [path for name in layers for path in (ROOT / name).rglob("*.[pj][y2]")]
    text = "".join(map(text_of, [*files, *ROOT.glob(".ci/*")]))
    pages = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert pages and [page for page in pages if not (ROOT / page).exists()] == []


def test_the_site_builds_with_the_whole_reference(tmp_path):
    command = [sys.executable, "-m", "sphinx", "-qW", "--conf-dir", "docs/site", ".", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    def words(page):
        source = text_of(tmp_path / f"docs/reference/{page}.html")
        return html.unescape(re.sub(r"<[^>]*>", "", source))

    commands, listed = typer.main.get_command(app).commands, words("commands")
    for command in [*commands.values(), *commands["reproduce"].commands.values()]:
        flags = [name for option in command.params for name in option.opts if name[0] == "-"]
        assert [flag for flag in flags if flag not in listed] == []
    python = words("python")
    assert [name for name in codonmesh.__all__ if f"{name}¶" not in python] == []
    assert "See the docstring" not in words("details") and "1970-01-01" in words("details")
    for page in tmp_path.rglob("*.html"):
        assert not re.search(r'<(script|link|img)[^>]*(src|href)="(https?:)?//', text_of(page))
