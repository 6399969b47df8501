"""What every reader of a container needs: its file unpacked, its library, and a word on damage."""

import bz2
import gzip
import lzma
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.support import limits

PACKED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain_name(path: Path) -> Path:
    """The file's name without the ending of its compression."""
    return Path(path.stem if path.suffix.lower() in PACKED else path.name)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself or, if it is compressed, its contents in a scratch file."""
    limits.FILE_BYTES.check(path.stat().st_size)
    if (ending := path.suffix.lower()) not in PACKED:
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        inner = Path(scratch, "unpacked " + path.stem)
        with (
            PACKED[ending](path) as packed,
            inner.open("wb") as file,
            damaged(f"a {ending} file", (OSError, EOFError, zlib.error, lzma.LZMAError)),
        ):
            while piece := packed.read(1 << 24):
                limits.FILE_BYTES.check(file.tell() + len(piece))
                file.write(piece)
        yield inner


@contextmanager
def damaged(kind: str, errors: tuple[type[Exception], ...] = (Exception,)) -> Iterator[None]:
    """Blame the file for what a library raises. Most raise errors of any type on damaged bytes."""
    try:
        yield
    except (InputError, ToolError, MemoryError, PermissionError):
        raise
    except errors as error:
        raise InputError(f"it is cut off, damaged or not {kind} ({str(error)[:200]})") from None


def library(module: str, kind: str, extra: str) -> Any:
    """A module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ImportError:
        raise ToolError(
            f"{kind} files need the extra `{extra}`; install it with `pip install '.[{extra}]'` "
            "in codonmesh's folder"
        ) from None
