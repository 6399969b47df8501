"""Compiling and running programs with an exported C driver."""

import os
import subprocess
import sys
from pathlib import Path

STRICT = ["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wshadow"]
RISC_V = ["riscv64-unknown-elf-gcc", "-std=c99", "-ffreestanding", "-nostdlib", "-e", "main"]
COMPILERS = [
    ["avr-gcc", "-std=c99", "-mmcu=atmega2560", "-Os"],
    [*RISC_V, "-march=rv32imc", "-mabi=ilp32", "-Os"],
    [*RISC_V, "-march=rv64imac", "-mabi=lp64", "-O0"],
    ["c++", "-std=c++11", "-x", "c++"],
    ["cc", "-std=c99", "-ffast-math", "-DCODONMESH_DOUBLES=0"],
]


def make(folder, *arguments, status=0):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["make", "-s", "-C", folder / "driver", "CFLAGS=" + " ".join(STRICT[1:]), *arguments]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def run_program(folder, body):
    """What a program prints whose `main` has this body, with `chip` the simulated one."""
    (folder / "mine.c").write_text(
        '#include <stdio.h>\n#include "simulated_chip.h"\n'
        f"int main(void) {{ codonmesh_chip chip = codonmesh_simulated(); {body}\n}}\n"
    )
    return make(folder, "run", "MAIN=../mine.c")
