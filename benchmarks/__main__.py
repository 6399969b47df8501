"""Run benchmarks, and write their results into docs/figures.md. The others keep theirs."""

import argparse
import sys
from pathlib import Path

from benchmarks.page import NAMES, PAGE
from benchmarks.runner import run

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
parser.add_argument("--data", type=Path, help="the folder of outside data, as the page describes")
parser.add_argument("--methods", action="store_true", help="run nothing; only renew the methods")
given = parser.parse_args()
names = [name.replace("-", "_") for name in given.names]
if unknown := [name for name in names if name not in NAMES]:
    parser.error(f"{unknown[0]} is no benchmark; they are {', '.join(NAMES)}")
if given.data and not given.data.is_dir():
    parser.error(f"{given.data} is not a folder")
if failed := run([] if given.methods else names or NAMES, given.data, PAGE):
    sys.exit(f"Failed: {', '.join(failed)}")
