"""Waveforms, with a layout for GTKWave. They are moved from the scratch folder when complete."""

import math
import mmap
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from codonmesh.floorplan.mesh.chip import SIDES
from codonmesh.hdl.mesh.protocol import ACTIVITY, PHASES
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike, atomic, check_replaceable, write_marked

WAVES = "waves.vcd"
_MARK = b"$comment codonmesh waveforms $end\n"
_LAYOUT_MARK = b"[*] codonmesh layout\n"
# What a layout shows, by the ends of the signals' names. A design has only some of them.
_GROUPS = {
    "Clock": ("clk", "rst"),
    "Words in": ("s_axis_tvalid", "s_axis_tready", "s_axis_tdata", "s_axis_tlast"),
    "Words out": ("m_axis_tvalid", "m_axis_tready", "m_axis_tdata", "m_axis_tlast"),
    "Vector": ("root.running", "answerer.cycles"),
    "Datapath": ("datapath.loads", "datapath.start", "datapath.again", "datapath.level0_state0"),
}
_MOST_PNS, _OPEN_PNS = 64, 4
# GTKWave's flags for a signal, and for the start and the end of a group that is open or closed.
_HEXADECIMAL, _BINARY = "@22", "@28"
_OPEN, _CLOSED = ("@800200", "@1000200"), ("@c00200", "@1401200")


def layout_path(path: PathLike) -> Path:
    return Path(path).with_suffix(".gtkw")


def check_waves_path(path: PathLike) -> None:
    check_replaceable(path, _MARK)
    if layout_path(path) == Path(path):
        raise InputError(f"{path} is the name for the viewer's layout; give `vcd` a .vcd file")


def keep_waves(folder: Path, path: Path | None) -> None:
    """Copy the waveforms in a simulator's `folder` to `path`, if there is one."""
    if path is None:
        return
    check_waves_path(path)
    with (folder / WAVES).open("rb") as waves, atomic(path) as file:
        # Icarus starts with the date, and the same seed must give the same bytes.
        head = waves.read(256)
        file.write(_MARK + (head.partition(b"$end\n")[2] if head.startswith(b"$date") else head))
        shutil.copyfileobj(waves, file)
    with path.open(encoding="latin-1") as lines:
        layout = "".join(f"{line}\n" for line in [*_view(path), *_layout(dict(_signals(lines)))])
    try:
        write_marked(layout_path(path), _LAYOUT_MARK + layout.encode("latin-1"), _LAYOUT_MARK)
    except InputError:
        # The viewer saves a user's own layout under this name, and that one stays.
        return


def _view(path: Path) -> list[str]:
    """A window that the whole run fits. At zoom -z, 200 pixels are 2^z units of time."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        first = re.search(rb"\n#([1-9]\d*)", text)
        last = re.compile(rb"\n#(\d+)").match(text, text.rfind(b"\n#"))
        start, end = (int(found[1]) if found else 0 for found in (first, last))
    zoom = -math.log2(max(1, end - start) / 4)
    return ["[size] 1280 860", "[sst_width] 180", f"[timestart] {start}", f"*{zoom:.3f} -1"]


def _signals(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """The path and the width of each signal that a VCD declares."""
    scopes: list[str] = []
    for line in lines:
        match line.split():
            case ["$scope", _, name, *_]:
                scopes.append(name)
            case ["$upscope", *_]:
                scopes.pop()
            case ["$var", _, width, _, name, *_]:
                yield ".".join([*scopes, name]), int(width)
            case ["$enddefinitions", *_]:
                return


def _layout(widths: dict[str, int]) -> Iterator[str]:
    def named(path: str) -> str:
        return f"{path}[{widths[path] - 1}:0]" if widths[path] > 1 else path

    def group(title: str, flags: tuple[str, str], lines: list[str]) -> list[str]:
        return [flags[0], f"-{title}", *lines, flags[1], f"-{title}"] if lines else []

    outermost_first = sorted(widths, key=lambda path: path.count("."))
    for title, ends in _GROUPS.items():
        lines = []
        for end in ends:
            if path := next((each for each in outermost_first if each.endswith(f".{end}")), ""):
                lines += [_HEXADECIMAL if widths[path] > 1 else _BINARY, named(path)]
        yield from group(title, _OPEN, lines)
    tiles = {}
    for path in widths:
        if found := re.search(r"\.row(\d+)\.tile(\d+)\.activity$", path):
            tiles[int(found[1]), int(found[2])] = path
    for number, (y, x) in enumerate(sorted(tiles)[:_MOST_PNS]):
        lines = [_BINARY]
        for name in PHASES + SIDES:
            # GTKWave counts a vector's bits from the highest.
            bit = ACTIVITY.size - 1 - ACTIVITY[name].offset
            title = f"word to the {name}" if name in SIDES else name
            lines.append(f"+{{{title}}} ({bit}){named(tiles[y, x])}")
        yield from group(f"PN {x},{y}", _OPEN if number < _OPEN_PNS else _CLOSED, lines)
