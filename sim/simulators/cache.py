"""Compiled simulators, in the user's cache folder under a digest of all that went into them."""

import hashlib
import json
import os
import platform
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from codonmesh.hdl.tools.programs import workspace
from codonmesh.model.files import atomic


def cache_folder() -> Path:
    return Path(os.environ.get("CODONMESH_CACHE") or user_cache_path("codonmesh")).resolve()


def cached_program(
    sources: Mapping[str, str], recipe: Sequence[str], build: Callable[[Path], Path]
) -> Path:
    """The program that `build` makes in a folder of `sources`. `recipe` is all else that matters.

    An entry appears only when it is complete, and a second builder waits for the first.
    """
    # Machines of different kinds may share a home folder.
    key = json.dumps([sources, recipe, platform.machine(), platform.libc_ver()], sort_keys=True)
    digest = hashlib.sha256(key.encode()).hexdigest()
    entry = cache_folder() / digest[:32]
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            if not entry.exists():
                with workspace(sources) as folder, build(folder).open("rb") as program:
                    with atomic(entry) as file:
                        shutil.copyfileobj(program, file)
                        os.fchmod(file.fileno(), 0o755)
    return entry
