"""Waveforms. A simulator writes them in its scratch folder, and they are moved when complete."""

import shutil
from pathlib import Path

from codonmesh.model.files import PathLike, atomic, check_replaceable

WAVES = "waves.vcd"
_MARK = b"$comment codonmesh waveforms $end\n"


def check_waves_path(path: PathLike) -> None:
    check_replaceable(path, _MARK)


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
