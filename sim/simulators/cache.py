"""Slow results, in the user's cache folder under a digest of all that went into them."""

import hashlib
import json
import os
import platform
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from codonmesh.hdl.tools.programs import workspace
from codonmesh.model.files import atomic


def cache_folder() -> Path:
    return Path(os.environ.get("CODONMESH_CACHE") or user_cache_path("codonmesh")).resolve()


class CacheEntry:
    """A file in the cache that follows from these `causes`, which must name all that it needs.

    A checksum is kept beside it, so a damaged entry counts as a missing one.
    """

    def __init__(self, *causes: str | bytes, kind: str, suffix: str = "") -> None:
        digest = hashlib.sha256()
        for cause in causes:
            digest.update(_digest(cause.encode() if isinstance(cause, str) else cause))
        self.path = cache_folder() / kind / f"{digest.hexdigest()[:32]}{suffix}"
        self._checksum_path = self.path.with_suffix(".sha256")

    def read(self) -> bytes | None:
        try:
            content, checksum = self.path.read_bytes(), self._checksum_path.read_bytes()
        except OSError:
            return None
        return content if checksum == self._checksum(content) else None

    def write(self, content: bytes) -> None:
        for path, data in ((self.path, content), (self._checksum_path, self._checksum(content))):
            with atomic(path) as file:
                file.write(data)

    def _checksum(self, content: bytes) -> bytes:
        return _digest(self.path.name.encode() + content)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def cached_program(
    sources: Mapping[str, str], recipe: Sequence[str], build: Callable[[Path], Path]
) -> Path:
    """The program that `build` makes in a folder of `sources`. `recipe` is all else that matters.

    A second builder waits for the first.
    """
    # Machines of different kinds may share a home folder.
    key = json.dumps([sources, recipe, platform.machine(), platform.libc_ver()], sort_keys=True)
    entry = CacheEntry(key, kind="simulators")
    if entry.read() is None:
        entry.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.path.with_suffix(".lock")):
            if entry.read() is None:
                with workspace(sources) as folder:
                    entry.write(build(folder).read_bytes())
    if not os.access(entry.path, os.X_OK):
        entry.path.chmod(0o755)
    return entry.path
