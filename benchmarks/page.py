"""The page of figures. Methods come from the scripts, and the page itself keeps the results."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "figures.md"
CHAPTERS = {
    "Classifiers": (
        "default_run mnist_in_luts mnist_in_memory tables_of_numbers tables_in_luts "
        "accuracy_on_logs fixed_point imported_trees imported_dwn model_speed"
    ),
    "Memories and AOA": (
        "memory_capacity memory_faults shared_taps memory_programming hammerstrom_reproduced "
        "wells_reproduced aoa_selection aoa_speed"
    ),
    "Learning": "learning_on_the_chip learning_patterns learning_defaults",
    "Hardware": (
        "mnist_chips fpga_clock banks lesson_clocks learning_area crossover cube_law direct_luts "
        "placement tile_size link_traffic macro_reach"
    ),
    "Errors of the estimates": (
        "area_error closed_form_error clock_count_error "
        "period_and_energy_error lesson_energy macro_energy"
    ),
    "Checks": (
        "simulator_speed billion_connections table_coverage mutation soak macro_models open_flow "
        "plain_synthesis hold_repair"
    ),
    "Time and memory": "first_run command_times large_jobs verilog_export size_limits",
}
NAMES = [name for names in CHAPTERS.values() for name in names.split()]


@dataclass(frozen=True)
class Benchmark:
    """What a script says of itself. `folders` are those of outside data that it needs."""

    name: str
    title: str
    method: str
    folders: list[str]

    @classmethod
    def named(cls, name):
        """The script is not imported, since this process's memory would count in every peak."""
        module = ast.parse((HERE / f"{name}.py").read_text("utf-8"))
        title, method = ast.get_docstring(module).split("\n\n", 1)
        (figures,) = (node for node in module.body if getattr(node, "name", "") == "figures")
        return cls(name, title, method, [argument.arg for argument in figures.args.args])

    def section(self, result):
        needs = " and ".join(f"`{folder}/`" for folder in self.folders)
        command = f"`make bench ONLY={self.name}`" + (f", with {needs} in DATA." if needs else "")
        return f"### {self.title}\n\n{self.method}\n\n{command}\n\n<!-- {self.name} -->\n\n{result}"


def table(header, rows):
    """A Markdown table. `header` has a bar between its headings, and integers get commas."""
    headings = header.split(" | ")
    lines = [f"| {header} |", "|" + "---|" * len(headings)]
    for row in rows:
        if len(row) != len(headings):
            raise ValueError(f"The row {row} does not fit the headings {header}")
        cells = (cell if isinstance(cell, str) else f"{cell:,}" for cell in row)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def mean_and_worst(errors):
    """Two cells for these relative errors, whose signs do not count."""
    sizes = [abs(error) for error in errors]
    return f"{sum(sizes) / len(sizes):.1%}", f"{max(sizes):.1%}"


def read_results(page):
    """Each benchmark's result, which runs from its comment to the next heading."""
    text = page.read_text("utf-8") if page.exists() else ""
    found = re.findall(r"^<!-- (\w+) -->$(.*?)(?=^#|\Z)", text, re.M | re.S)
    return {name: result.strip() for name, result in found}


def render(results):
    blocks = [(HERE / "introduction.md").read_text("utf-8").strip()]
    for chapter, names in CHAPTERS.items():
        blocks.append(f"## {chapter}")
        for name in names.split():
            blocks.append(Benchmark.named(name).section(results.get(name, "Not yet measured.")))
    return "\n\n".join(blocks) + "\n"
