"""The process in which Yosys runs: commands come on standard input, one to a line."""

import sys

from pyosys import libyosys as yosys

if __name__ == "__main__":
    design = yosys.Design()
    for command in sys.stdin.read().splitlines():
        yosys.run_pass(command, design)
