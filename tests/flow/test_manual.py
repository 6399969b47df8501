import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from manual import follow

from codonmesh.flow.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/sensors.md",
        "docs/network-file.md",
        "docs/python.md",
        "docs/placement.md",
        "docs/memories.md",
        "docs/importing.md",
        "docs/hammerstrom.md",
        "docs/wells.md",
    ],
)
def test_the_page_works_as_written(page, tmp_path):
    assert follow(ROOT / page, tmp_path) > 0


def test_a_page_that_shows_other_output_fails(tmp_path):
    (tmp_path / "page.md").write_text("```console\n$ echo 3 hops\n3 jumps\n```\n")
    with pytest.raises(AssertionError, match="3 jumps"):
        follow(tmp_path / "page.md", tmp_path)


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
    assert all(f"docs/{page.name}" in text_of("README.md") for page in PAGES[1:])


def test_every_option_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    commands = typer.main.get_command(app).commands
    for command in [*commands.values(), *commands["reproduce"].commands.values()]:
        for option in command.params:
            if option.opts[0].startswith("-"):
                assert any(re.search(rf"{name}\b(?!-)", manual) for name in option.opts), (
                    option.opts
                )


def test_every_name_on_the_python_page_exists():
    names = re.findall(
        r"`((?:model|floorplan|hdl|sim|flow)\.[\w.]+)",
        text_of("docs/python.md"),
    )
    assert len(names) > 20
    for name in names:
        module, _, member = f"codonmesh.{name}".rpartition(".")
        assert hasattr(importlib.import_module(module), member), name
