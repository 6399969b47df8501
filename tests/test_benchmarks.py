import re
import subprocess
import sys
from importlib import import_module

import pytest

from benchmarks import runner
from benchmarks.page import HERE, NAMES, PAGE, Benchmark, read_results, render, table
from calibration.pdk import cell_library
from codonmesh import __version__

KEPT = "| Old |\n|---|\n| 1 |\n\n*Release 0.0.1.*"


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "figures.md"
    path.write_text(render(dict.fromkeys(NAMES, KEPT)), "utf-8")
    return path


def test_every_script_imports_and_has_its_section():
    # dwn_peer runs in another environment.
    names = {path.stem for path in HERE.glob("[a-z]*.py")} - {"dwn_peer"}
    found = {name for name in names if hasattr(import_module(f"benchmarks.{name}"), "figures")}
    assert found == set(NAMES)


def test_each_anchor_is_the_name_of_its_script():
    anchors = [re.sub("[ -]", "_", Benchmark.named(name).title.lower()) for name in NAMES]
    assert anchors == NAMES


def test_the_page_has_every_result_and_the_scripts_methods():
    results = read_results(PAGE)
    assert all(re.search(r"\*Releases? \d", results[name]) for name in NAMES)
    assert render(results) == PAGE.read_text("utf-8"), "run python -m benchmarks --methods"


def test_a_run_replaces_its_own_section_and_keeps_the_others(page):
    assert runner.run(["macro_energy"], None, page) == []
    results = read_results(page)
    new = results.pop("macro_energy")
    assert "SRAM22" in new and f"*Release {__version__};" in new
    assert list(results.values()) == [KEPT] * (len(NAMES) - 1)


def test_a_benchmark_that_lacks_its_data_or_fails_keeps_its_result(page, tmp_path):
    before = page.read_bytes()
    (tmp_path / "dwn").mkdir()
    assert runner.run(["mnist_in_luts", "imported_dwn"], tmp_path, page) == ["imported_dwn"]
    assert page.read_bytes() == before


def test_a_row_must_fit_its_headings():
    assert table("A | B", [["x", 1200]]) == "| A | B |\n|---|---|\n| x | 1,200 |"
    with pytest.raises(ValueError, match="does not fit"):
        table("A | B", [["x"]])


def test_calibration_has_one_entry_point():
    command = [sys.executable, "-m", "calibration", "area", "nothing"]
    done = subprocess.run(command, cwd=HERE.parent, capture_output=True, encoding="utf-8")
    assert done.returncode == 2 and "nothing is none of" in done.stderr


def test_calibration_takes_the_typical_corner(tmp_path):
    (tmp_path / "sg13g2").mkdir()
    for corner in ("slow_1p08V", "typ_1p20V"):
        (tmp_path / "sg13g2" / f"cells_{corner}.lib.gz").touch()
    assert cell_library(tmp_path, "sg13g2").name == "cells_typ_1p20V.lib.gz"
