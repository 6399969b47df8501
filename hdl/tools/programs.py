"""Running outside programs, each in a scratch folder."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from codonmesh.model.errors import ToolError


@contextmanager
def workspace(files: Mapping[str, str]) -> Iterator[Path]:
    """A scratch folder that holds `files`, so that no user's path ever enters a tool's script."""
    with TemporaryDirectory(prefix="codonmesh-") as name:
        for file, text in files.items():
            (Path(name) / file).write_text(text, encoding="utf-8")
        yield Path(name)


def run_tool(
    name: str,
    command: Sequence[str],
    folder: Path,
    script: str = "",
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a program in `folder` and give what it printed. A failure quotes its last lines."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        input=script,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        tail = "\n".join(line[:300] for line in done.stdout.strip().splitlines()[-5:])
        raise ToolError(f"{name} failed with status {done.returncode}:\n{tail}")
    return done.stdout
