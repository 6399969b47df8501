"""The folder `driver` of an export: a C99 driver, and an example that runs it on the Verilog.

A row of doubles has `NAN` for a gap. A row of `TOP_reading` has `TOP_GAP`, and holds each reading
as its format has it, or else a whole number. A picture has its last axis fastest, and a date is
days since 1970-01-01. The driver does not check a row's scale. Functions for doubles are left out
in a freestanding build and where doubles are narrow, unless `TOP_DOUBLES` is defined as 1. They do
not compile under `-ffast-math` and its kin. On AVR the load image takes RAM.

The driver polls, and gives `TOP_TIMEOUT` after `patience` tries. Then reset the chip, unless the
port is AXI4-Lite, and load it again. An image of over 2²⁰ words needs `TOP_load_from`.

On a chip that learns, call `TOP_resume` in place of loading again. A saved state is four words that
name its format, the chip, the image and the encoder, then the tables and the number of lessons as
DUMP gives them, and zlib's CRC-32 of all that. `TOP_save_to` and `TOP_restore_from` pass it a word
at a time, as for flash. The memory test finds every stuck bit, and any two rows that share an
address. It is no march test, so it may miss coupling between cells, and it does not test retention.

In `driver/`, `make` checks the rows that come with the export, `make check DATA=rows.csv` checks
yours, and `make run` takes `DATA=` or `MAIN=mine.c`. `SIM=` chooses `icarus` or `verilator`, and
`MODELS=` names your macros' Verilog. The example reads only plain CSV.
"""

import re
from typing import Any

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.hdl.asic.memories import STAND_INS
from codonmesh.hdl.common.heading import finished
from codonmesh.hdl.common.names import module_name
from codonmesh.hdl.common.templates import render_text, sections_of, template_text
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.image import command
from codonmesh.hdl.mesh.protocol import ADDRESSED, STATUS, Code, Opcode
from codonmesh.hdl.ports import wrapper_of
from codonmesh.hdl.styles import style_of
from codonmesh.hdl.verilog import Rtl
from codonmesh.model.learning.rule import has_rival
from codonmesh.model.metadata import metadata_of
from codonmesh.model.tasks.bits import Bits
from codonmesh.model.tasks.interface import Task
from codonmesh.sim.budget import Budget
from codonmesh.sim.c_driver import literals
from codonmesh.sim.c_driver.encoder import encoder_facts
from codonmesh.sim.c_driver.examples import example_files, example_lessons
from codonmesh.sim.c_driver.learning import learning_facts, saved_state
from codonmesh.sim.driver import Driver
from codonmesh.sim.ports import adapter_of
from codonmesh.sim.testbench import FILES

FOLDER = "driver"
# A longer load image would not fit a small processor, and compilers would take minutes over it.
MOST_IMAGE_WORDS = 1 << 20
# A poll through a user's own function may be quicker than the chip's clock.
_POLLS_PER_CLOCK, _LEAST_POLLS = 16, 1_000_000
# Icarus starts at once. Verilator takes about this long to compile, and then runs far faster.
_COMPILE_SECONDS = 20.0
# About what Icarus spends on a word of the image, in each PN.
_SECONDS_PER_WORD = 2e-4
# The example of a chip that learns also saves, restores and tests, which is like this many loads.
_LOADS_OF_LEARNING = 50
# The request that resets the simulated chip. The ports number their own from 0.
_RESET_REQUEST = 255
_EXAMPLE = ("main.c", "rows.h", "rows.c", "simulated_chip.h", "simulated_chip.c")


def header_name(top: str) -> str:
    return f"{FOLDER}/{top}_driver.h"


def driver_files(driver: Driver, rtl: Rtl, has_stand_ins: bool) -> dict[str, bytes]:
    """The files by their names in the export. They depend on the design alone."""
    task, top = _task(driver), rtl.top
    facts = _facts(driver, rtl) | {"task": task}
    prefixes = {"codonmesh_": f"{top}_", "CODONMESH_": f"{top.upper()}_"}

    def prefixed(template: str) -> str:
        """The prefix changes before any of the user's text is in."""
        return re.sub("|".join(prefixes), lambda found: prefixes[found[0]], template)

    port = sections_of(prefixed(adapter_of(rtl.ports).transport_template()), **facts)
    read_out = sections_of(prefixed(template_text(__name__, f"tasks/{task.name}.j2")), **facts)

    def fill(name: str, **more: Any) -> str:
        text = prefixed(template_text(__name__, f"{name}.j2"))
        return render_text(text, **facts, **more, port=port, read_out=read_out)

    parts = [f"{driver.design.options.style}.c"]
    if facts["encoder"]:
        parts += ["encoder.c", "encode_codes.c" if driver.fixed_point else "encode_bits.c"]
    examples, bits, cycles = example_files(driver, task)
    if isinstance(design := driver.design, MeshDesign) and facts["learning"]:
        parts += ["learning.c", "memory_test.c"]
        examples["lessons.csv"], learnt = example_lessons(design.network, task, bits)
        facts["learnt_checksum"] = saved_state(design, driver.load, learnt)[-1]
    texts = {
        f"{top}_driver.h": fill(
            "driver.h", keeping=fill("learning.h") if facts["learning"] else ""
        ),
        f"{top}_driver.c": fill("driver.c", parts=[port.functions, *map(fill, parts)]),
        "Makefile": fill(
            "Makefile",
            simulator=_quicker_simulator(driver, cycles),
            stand_ins=STAND_INS * has_stand_ins,
        ),
        **{f"example/{name}": fill(name) for name in _EXAMPLE},
        "example/simulated_chip.v": finished(fill("simulated_chip.v")),
        **{f"example/{name}": text for name, text in examples.items()},
    }
    return {f"{FOLDER}/{name}": text.encode(errors="replace") for name, text in texts.items()}


def _task(driver: Driver) -> Task:
    """A driver that is given bits, by a chip that gives all its outputs, hands those on as bits."""
    design, metadata = driver.design, metadata_of(driver.design.network)
    is_bare = metadata.encoder is None and design.options.outputs == "all"
    return Bits(design.network.outputs) if is_bare else metadata.task


def _facts(driver: Driver, rtl: Rtl) -> dict[str, Any]:
    """`words` are the keys of `chip.json` that say where everything is on the streams."""
    design = driver.design
    network, style, fixed = design.network, style_of(design), design.fixed_point
    encoder, inputs = encoder_facts(network, fixed), fixed.word_bits if fixed else network.inputs
    learning = None
    if isinstance(design, MeshDesign) and design.chip.learning:
        learning = learning_facts(design, driver.load)
    is_embedded = len(driver.load) <= MOST_IMAGE_WORDS
    return {
        **adapter_of(rtl.ports).facts(),
        "c": literals,
        "np": np,
        "top": rtl.top,
        "server": module_name("simulated_chip", rtl.top),
        "core": wrapper_of(rtl.ports).core,
        "summary": design.summary,
        "words": design.file_entries() | style.word_layout(),
        "inputs": inputs,
        "input_words": chunks(inputs),
        "outputs": network.outputs,
        "output_words": chunks(network.outputs),
        "encoder": encoder,
        "only_answer": design.options.outputs != "all",
        "is_loaded": style.is_loaded,
        "image": driver.load if is_embedded else None,
        "image_file": FILES["load"],
        "patience": max(_LEAST_POLLS, _POLLS_PER_CLOCK * driver.patience(network.cycles)),
        "run_command": command(Opcode.RUN).item(),
        "status": STATUS,
        "Code": Code,
        "addressed": ADDRESSED,
        "learning": learning,
        "takes_patterns": not has_rival(network.levels[-1]),
        "reset_request": _RESET_REQUEST,
    }


def _quicker_simulator(driver: Driver, cycles: int) -> str:
    """For loading the chip and then running this many cycles."""
    chip = driver.design.options.chip
    loading = len(driver.load) * _SECONDS_PER_WORD * (chip.pns if chip else 1)
    loading *= _LOADS_OF_LEARNING if chip and chip.learning else 1
    is_quick = cycles <= Budget(driver, "icarus", _COMPILE_SECONDS - loading).cycles
    return "icarus" if is_quick else "verilator"
