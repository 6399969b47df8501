"""What simulators print: the errors that they carry on after, and the names of the user's files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from codonmesh.hdl.verilog import Rtl
from codonmesh.model.errors import ToolError

# Icarus's words for `$error` and for a file that it lacks, then Verilator's for the same.
_ERROR = re.compile(
    r"^ERROR: .*|^.*Include file .* not found|%Error.*|%Warning.*\$readmem file not found",
    re.MULTILINE,
)
# The start of the name that a file gets in a build if it was not found.
MISSING = "missing__"


def check_log(log: str) -> None:
    """Raise the first error in the log of a tool, which may have gone on, and even ended well."""
    if found := _ERROR.search(log):
        raise ToolError(f"the simulator reports an error:\n{found[0][:300]}")


def check_finished(finished: bool, log: str) -> None:
    """Refuse a run that reported an error, or that ended before its job did."""
    check_log(log)
    if not finished:
        raise ToolError(f"the simulation ended early, as after a $finish\n{log[-1000:]}".strip())


@contextmanager
def naming_files(rtl: Rtl) -> Iterator[None]:
    """The tools know the files by number. In their errors, put back the names that users know."""
    try:
        yield
    except ToolError as error:
        names = dict(zip(rtl.numbered_files, sorted(rtl.files), strict=True))
        message = re.sub(r"\brtl\d+\.v\b", lambda found: names.get(found[0], found[0]), str(error))
        raise ToolError(message.replace(MISSING, "")) from None
