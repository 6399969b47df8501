"""Gathering the files that some Verilog names, so that a build reads nothing but what it is given.

That lets the cache see every edit, and lets another machine build the same thing.
"""

import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import InputError
from codonmesh.model.files import PathLike
from codonmesh.model.support.limits import Limit
from codonmesh.sim.simulators.messages import MISSING

Models = PathLike | Sequence[PathLike]

INCLUDED_BYTES = Limit("the size in bytes of all included files", 1 << 28, least=0)
# Sorts after every other name, so that a wrapper's `define reaches the models.
_MODELS = "~models.v"
# Makers' models run without delays and timing checks if this is defined. Its file sorts first.
_DEFINES, _FUNCTIONAL = "!defines.v", "FUNCTIONAL"
_COMMENT_OR_STRING = re.compile(
    r"//[^\n]*|/\*.*?\*/|\\\S+"
    r'|(?P<reads>(?:`include|\$readmem[bh]\s*\()\s*)(?:"(?P<file>[^"\n]*)"(?!\s*\?))?'
    r'|"(?P<text>(?:\\.|[^"\\\n])*)"',
    re.DOTALL,
)


def with_includes(rtl: Rtl, folder: Path = Path(), models: Models = ()) -> Rtl:
    """The Verilog of `folder`, with its `models` and a copy of every file that it names.

    A model is a Verilog file, a folder of them, or a folder of such folders. A relative name is
    looked for beside the file that holds it, then in `folder` and its parent, then beside the
    models.
    """
    paths = model_files(models)
    gatherer = _Gatherer([folder, folder / "..", *(path.parent for path in paths)])
    files = {name: gatherer.rewrite(text, folder) for name, text in rtl.files.items()}
    own = {(folder / name).resolve(): name for name in files}
    model_names = {path.resolve(): gatherer.add(path) for path in paths}
    # A file that another includes would define its modules twice, but an `ifdef may leave that
    # `include out. So such files come last, and each is read only if it has not been.
    deferred = {
        path: name
        for path, name in reversed(gatherer.finished.items())
        if path in gatherer.taken_in and (path in own or path in model_names)
    }
    for path in deferred.keys() & own.keys():
        del files[own[path]]
    last = [name for path, name in model_names.items() if path not in deferred and path not in own]
    if text := "".join(map(gatherer.include_once, [*last, *deferred.values()])):
        files[_MODELS] = text
    if any(_FUNCTIONAL in text for text in (*files.values(), *gatherer.included.values())):
        files[_DEFINES] = f"`ifndef {_FUNCTIONAL}\n`define {_FUNCTIONAL}\n`endif\n"
    return replace(rtl, files=files, included={**rtl.included, **gatherer.included})


def model_files(models: Models) -> list[Path]:
    """The Verilog files that `models` names, each itself or by its folder."""
    listed = [models] if isinstance(models, str | os.PathLike) else models
    for model in listed:
        if not isinstance(model, str | os.PathLike):
            raise InputError(f"`models` must hold paths, not {type(model).__name__}")
    return [path for model in listed for path in _verilog_in(Path(model))]


def _verilog_in(model: Path) -> list[Path]:
    paths = sorted([*model.glob("*.v")] or model.glob("*/*.v")) if model.is_dir() else [model]
    if not paths or not paths[0].is_file():
        raise InputError(f"`models`: {model} is neither a Verilog file nor a folder of .v files")
    return paths


class _Gatherer:
    """Copies files into `included` under plain names. `taken_in` are those that others read.

    `finished` has each file's new name, after those of all the files that it names.
    """

    def __init__(self, folders: list[Path]) -> None:
        self._folders, self._bytes = folders, 0
        self._names: dict[Path, str] = {}
        self.included: dict[str, str] = {}
        self.finished: dict[Path, str] = {}
        self.taken_in: set[Path] = set()

    def add(self, path: Path) -> str:
        """Copy a file, and those that it names, and give its new name."""
        if (real := path.resolve()) not in self._names:
            self._bytes += path.stat().st_size
            INCLUDED_BYTES.check(self._bytes, str(path))
            name = self._names[real] = f"{len(self._names)}_{_plain(path.name)}"
            text = _readable_by_yosys(path.read_text(encoding="latin-1"))
            self.included[name] = self.rewrite(text, path.parent)
            self.finished[real] = name
        return self._names[real]

    def include_once(self, name: str) -> str:
        """Verilog that includes the copy of this name, unless that has been read already."""
        mark = f"CODONMESH_READ_{name.partition('_')[0]}"
        self.included[name] += f"\n`define {mark}\n"
        return f'`ifndef {mark}\n`include "{name}"\n`endif\n'

    def rewrite(self, text: str, beside: Path) -> str:
        """Point each name of a file at its copy."""
        if not any(sign in text for sign in ('"', "`include", "$readmem")):
            return text
        return _COMMENT_OR_STRING.sub(lambda found: self._reword(found, beside), text)

    def _reword(self, found: re.Match[str], beside: Path) -> str:
        reads, name = found["reads"] or "", found["file"] or found["text"]
        if reads and not name:
            # A macro or an expression may name any file at all, so no earlier build will do.
            self.included["never_cached"] = secrets.token_hex()
        # Any string like a file's name may be one, since macros and parameters pass names on.
        if not name or not (reads or re.fullmatch(r"[^%\\\0]{1,200}\.\w{1,8}", name)):
            return found[0]
        for folder in (beside, *self._folders):
            if os.path.isfile(folder / name):  # noqa: PTH113, as it takes any text for a name
                if reads:
                    self.taken_in.add((folder / name).resolve())
                return f'{reads}"{self.add(folder / name)}"'
        # The tool says so if it needs this file, and cannot find another by chance.
        return f'{reads}"{MISSING}{_plain(Path(name).name)}"' if reads else found[0]


def _readable_by_yosys(text: str) -> str:
    """A model without two things that makers' files have, and that Yosys refuses.

    It runs each `$stop` as it reads, whatever the condition, so only it is spared those. It has no
    `real`, so one that only notes the time and is never read is dropped.
    """
    text = re.sub(r"\$stop[ \t]*;", "`ifdef YOSYS ; `else $stop; `endif ", text)
    for name in re.findall(r"\breal[ \t]+(\w+)[ \t]*;", text):
        rest = re.sub(rf"\breal[ \t]+{name}[ \t]*;", "", text)
        rest = re.sub(rf"\b{name}[ \t]*=[ \t]*\$realtime[ \t]*;", ";", rest)
        if not re.search(rf"\b{name}\b", rest):
            text = rest
    return text


def _plain(name: str) -> str:
    return re.sub(r"[^\w.]", "_", name[-100:], flags=re.ASCII)
