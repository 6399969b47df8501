"""Writing files without ever losing one: atomically, and never over a file that is not ours."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from codonmesh.model.errors import InputError

PathLike = str | os.PathLike[str]
# The list of the files that were written into a folder as a set.
MANIFEST = ".codonmesh.json"
# A CSV has no room for a digest of itself, so this file lists those of the CSVs written beside it.
CSV_DIGESTS = ".codonmesh-csv.sha256"
_MARK_REACH = 2048


@dataclass(frozen=True)
class Streamed:
    """A file's content that is too large to hold, and is made anew each time that it is needed."""

    blocks: Callable[[], Iterable[bytes]]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for block in self.blocks():
            digest.update(block)
        return digest.hexdigest()


Content = bytes | Streamed


def check_writable(folder: Path) -> None:
    """Refuse a folder that can be neither written nor made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"the folder {nearest} is read-only")


def check_replaceable(path: PathLike, mark: bytes, content: bytes | None = None) -> None:
    """Refuse a path that holds anything but an earlier output of the same kind.

    Each kind of output carries its own `mark` near its start or its end: a zip comment, a PNG
    text chunk, a CSV's header. Call this before long work, so that a refusal comes first.

    People work in CSVs, so one must also be exactly as it was written, or hold the new `content`.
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
    if head and _is_csv(path) and file_digest(path) not in _known(path, content):
        raise InputError(
            f"{path} was edited, or there is no record that codonmesh wrote it here; "
            "remove it or choose another name"
        )


def digest_of(content: Content) -> str:
    return content.digest if isinstance(content, Streamed) else hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_csv(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".csv"


def _known(path: Path, content: bytes | None) -> list[str]:
    """The digests of `content`, and of the CSVs that were written in the folder of `path`."""
    record = path.resolve().with_name(CSV_DIGESTS)
    written = record.read_text("latin-1").split() if record.is_file() else []
    return written if content is None else [*written, digest_of(content)]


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
    check_replaceable(path, mark, content)
    with atomic(path) as file:
        file.write(content)
        if _is_csv(path) and (digest := digest_of(content)) not in _known(Path(path), None):
            # Appending loses no line of another command that writes into this folder meanwhile.
            with Path(path).resolve().with_name(CSV_DIGESTS).open("a", encoding="ascii") as record:
                record.write(f"{digest}\n")
