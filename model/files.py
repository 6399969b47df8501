"""Writing files without ever losing one: atomically, and never over a file that is not ours."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from codonmesh.model.errors import InputError

PathLike = str | os.PathLike[str]
# The list of the files that were written into a folder as a set.
MANIFEST = ".codonmesh.json"
_MARK_REACH = 2048


def check_writable(folder: Path) -> None:
    """Refuse a folder that can be neither written nor made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"the folder {nearest} is read-only")


def check_replaceable(path: PathLike, mark: bytes) -> None:
    """Refuse a path that holds anything but an earlier output of the same kind.

    Each kind of output carries its own `mark` near its start or its end: a zip comment, a PNG
    text chunk, a CSV's header. Call this before long work, so that a refusal comes first.
    """
    path = Path(path)
    check_writable(path.resolve().parent)
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a plain file; give the name of a file to write")
    manifest = path.with_name(MANIFEST)
    if manifest.is_file() and f"{json.dumps(path.name)}:".encode() in manifest.read_bytes():
        raise InputError(
            f"{path} is part of an export, whose files go together; choose another name"
        )
    with path.open("rb") as file:
        head = file.read(_MARK_REACH)
        file.seek(max(0, path.stat().st_size - _MARK_REACH))
        if head and mark not in head and mark not in file.read():
            raise InputError(
                f"{path} exists and is not an earlier output of this kind; "
                "remove it or choose another name"
            )


@contextmanager
def atomic(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    target = Path(path).resolve()
    partial = target.with_name(f".codonmesh-{secrets.token_hex(6)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def write_marked(path: PathLike, content: bytes, mark: bytes) -> None:
    """Write `content`, which carries `mark`, unless that would overwrite someone else's file."""
    check_replaceable(path, mark)
    with atomic(path) as file:
        file.write(content)
