"""Writing a set of files into a folder that may hold other people's files too.

A manifest in the folder records a digest of each file that we wrote. Only those files, unedited,
are ever replaced or removed.
"""

import fcntl
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path, PurePosixPath

from codonmesh.model.errors import InputError
from codonmesh.model.files import (
    MANIFEST,
    Content,
    PathLike,
    Streamed,
    atomic,
    check_writable,
    digest_of,
    file_digest,
)

EARLIER = "earlier"


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Hold this from a look at the folder until the write that follows from it."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def check_folder(folder: PathLike, names: Iterable[str]) -> None:
    """Refuse now, before long work, a folder in which writing these files would lose something."""
    folder = Path(folder)
    check_writable(folder)
    if foreign := foreign_files(folder, names):
        name, known = foreign[0], _read_manifest(folder)
        cause = "has been edited" if name in known else "was not written by codonmesh"
        raise InputError(f"{folder / name} {cause}; move it away or choose another folder")


def foreign_files(folder: PathLike, names: Iterable[str]) -> list[str]:
    """Those of `names` that are in the folder, and that we did not write as they now are."""
    folder = Path(folder)
    known = _read_manifest(folder)
    return [
        name for name in names if (folder / name).exists() and not _is_ours(folder, name, known)
    ]


def written_files(folder: PathLike) -> list[str]:
    """The files that we wrote, edited or not."""
    return list(_read_manifest(Path(folder)))


def edited_files(folder: PathLike) -> list[str]:
    """The files that we wrote and that now hold something else."""
    return foreign_files(folder, written_files(folder))


def was_written_as(folder: PathLike, name: str, content: Content) -> bool:
    """Whether we last wrote this `content` there, whatever the file holds now."""
    return digest_of(content) in _read_manifest(Path(folder)).get(name, ())


def changed_files(folder: PathLike, files: Mapping[str, Content]) -> list[str]:
    """Those of `files` that are not in the folder already."""
    return [name for name in files if file_digest(Path(folder, name)) != digest_of(files[name])]


def write_folder(
    folder: PathLike,
    files: Mapping[str, Content],
    *,
    keep: Collection[str] = (),
    save: Collection[str] = (),
) -> Path | None:
    """Write `files`, by relative name. Remove the others of an earlier call, but those to `keep`.

    The files to `save` are first copied to a new subfolder of `earlier/`. Gives that subfolder,
    if there is one.
    """
    folder = Path(folder)
    digests = {name: digest_of(content) for name, content in files.items()}
    changed = changed_files(folder, files)
    check_folder(folder, changed)
    known = _read_manifest(folder)
    earlier = _save(folder, [name for name in save if (folder / name).is_file()])
    # Nothing is replaced until everything is on disk, and old and new files are both on record
    # by then, so neither a full disk nor an interruption leaves a file that looks foreign.
    with ExitStack() as staged:
        for name in changed:
            file, content = staged.enter_context(atomic(folder / name)), files[name]
            file.writelines(content.blocks() if isinstance(content, Streamed) else [content])
            file.flush()
        both = {name: [*known.get(name, ()), digest] for name, digest in digests.items()}
        _write_manifest(folder, known | both)
    kept = {name: known[name] for name in keep if name in known}
    for name in known.keys() - files.keys() - kept.keys():
        if _is_ours(folder, name, known):
            (folder / name).unlink()
    _write_manifest(folder, kept | {name: [digest] for name, digest in digests.items()})
    return earlier


def _save(folder: Path, names: list[str]) -> Path | None:
    if not names:
        return None
    check_writable(folder / EARLIER)
    subfolders = (folder / EARLIER / str(number) for number in count(1))
    subfolder = next(path for path in subfolders if not path.exists())
    for name in names:
        with (folder / name).open("rb") as old, atomic(subfolder / name) as copy:
            shutil.copyfileobj(old, copy)
    return subfolder


def _is_ours(folder: Path, name: str, known: Mapping[str, list[str]]) -> bool:
    """Whether the file is there, just as we wrote it."""
    return file_digest(folder / name) in known.get(name, ())


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    if not (folder / MANIFEST).exists():
        return {}
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())["files"].items()
        return {name: list(digests) for name, digests in listed if _stays_inside(name)}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged; choose another folder") from None


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts


def _write_manifest(folder: Path, digests: Mapping[str, list[str]]) -> None:
    with atomic(folder / MANIFEST) as file:
        file.write(json.dumps({"files": digests}, indent=1, sort_keys=True).encode() + b"\n")
