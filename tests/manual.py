"""Carries out a page of the manual as a reader would.

python tests/manual.py PAGE...     with whichever codonmesh this Python has installed
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def steps(page):
    """(arguments to run, the output that the page shows) for each snippet and `$` command.

    A Python snippet's output is any `text` block that follows it at once.
    """
    text = Path(page).read_text(encoding="utf-8")
    blocks = r"^```(python|console|c)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?"
    for language, block, output in re.findall(blocks, text, re.M | re.S):
        if language == "python":
            yield [sys.executable, "-c", block], output
            continue
        if language == "c":
            # The first line is a comment with the name to save it under.
            yield [sys.executable, "-c", f"open({block.split()[1]!r}, 'w').write({block!r})"], ""
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            yield ["bash", "-c", command], shown


def wording(line):
    """A line without its figures, which may differ in the last digits between machines."""
    return " ".join(re.sub(r"\d[\d,.]*(e[+-]\d+)?", "", line).split())


def follow(page, folder):
    """Every step must succeed, and print each line that the page shows. Gives their count."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
    todo = list(steps(page))
    for arguments, shown in todo:
        done = subprocess.run(
            arguments, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{arguments[-1]}\n{done.stdout}{done.stderr}"
        printed = set(map(wording, done.stdout.splitlines()))
        for line in filter(wording, shown.splitlines()):
            assert line == "…" or wording(line) in printed, f"{line}\nis not in\n{done.stdout}"
    return len(todo)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with TemporaryDirectory(prefix="a reader's folder ") as scratch:
            print(f"{name}: {follow(name, scratch)} steps worked")
