"""Sphinx's settings. Its source is the whole repository, so links work as in plain Markdown."""

import shutil
import sys
from pathlib import Path

from sphinx.application import Sphinx

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "codonmesh"
extensions = ["myst_parser", "from_the_code"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"]
exclude_patterns = [".*", "build", "out"]
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]
smartquotes = False  # They would turn an option's two hyphens into a dash.

html_theme = "furo"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = html_copy_source = html_use_index = False

# The sidebar. It stands here so that the README stays plain Markdown.
CONTENTS = {
    "Tutorials": ("docs/tutorials", "first-chip sensors drift memory aoa"),
    "Guide": (
        "docs/guide",
        "concepts data training memories learning mesh direct export verification watch cost",
    ),
    "Reference": (
        "docs/reference",
        "commands python modules details network-file export-files technology-file json limits "
        "papers",
    ),
    "More": (".", "docs/glossary docs/figures docs/architecture CHANGELOG"),
}


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        for caption, (folder, names) in CONTENTS.items():
            pages = "\n".join(f"{folder}/{name}" for name in names.split())
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copyfile(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
