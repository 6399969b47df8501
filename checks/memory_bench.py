"""Random traffic through an exported memory module, beside the plain module that it replaces."""

import subprocess

import numpy as np

from codonmesh.hdl.asic.memories import with_macros
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.clock_gate import gate_files
from codonmesh.hdl.common.names import rename
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl

STEPS = 400


def _rows(built):
    """All of the words at the ends of each bank, and of those whose address has only one bit."""
    fold, depth = built.fold.rows, built.memory.depth
    ends = np.cumsum([bank.rows for bank in built.banks for _ in range(bank.count)], dtype=int)
    words = [0, *ends - 1, *ends, *(1 << np.arange(built.memory.address_bits))]
    rows = {int(word) * fold + column for word in words for column in range(fold)}
    return sorted(row for row in rows if row < depth)


def _traffic(built):
    """The bench's statements. Half of the steps stay near the row of the step before."""
    memory, rng, rows = built.slice, np.random.default_rng(0), _rows(built)
    width, needed, place = memory.width, [None] * built.ports, 0
    for step in range(-len(rows), STEPS):
        filling = step < 0
        place = place + rng.integers(-1, 2) if rng.random() < 0.5 else rng.integers(len(rows))
        row = rows[step if filling else place % len(rows)]
        write, read = filling or rng.random() < 0.3, not filling and rng.random() < 0.6
        sought = [int(rng.choice(rows)) for _ in needed] if memory.read_ports else [row]
        data = int.from_bytes(rng.bytes(width // 8 + 1)) % (1 << width)
        reads = read and (memory.read_ports or not write)
        needed = sought if reads else needed
        # No row is needed that is written as it is read, nor in a steady memory afterwards.
        if write and (reads or built.holds_address):
            needed = [None if each == row else each for each in needed]
        packed = sum(each << memory.address_bits * port for port, each in enumerate(sought))
        yield (
            f"write = {write:d}; read = {read:d}; row = {row}; sought = 'h{packed:x}; "
            f"data = {width}'h{data:x}; #1 clk = 1; #1 clk = 0; row = ~row; sought = ~sought; #1;"
        )
        for bits in (f"[{n * width} +: {width}]" for n, at in enumerate(needed) if at is not None):
            yield f'if ((q{bits} == plain_q{bits}) !== 1\'b1) $display("step {step}");'


def memory_faults(built, folder, models):
    """The steps at which Icarus saw a slice give wrong data. `models` are for the macros."""
    memory, ports = built.slice, built.ports
    width, bits = memory.width, memory.address_bits
    sizes = f"{width}, {max(2, memory.depth)}, {bits}"
    instance, pins = f"ram #({sizes})", ".address(row)"
    if memory.read_ports:
        instance = f"register_file #({sizes}, {ports})"
        pins = ".write_address(row), .read_address(sought)"
    pins += ", .clk(clk), .write(write), .read(read), .write_data(data)"
    reset = ", .rst(rst)" * any(macro.needs_reset for macro in built.macros)
    bench = f"""module bench;
      reg rst = 1, clk = 0, write = 0, read = 0; reg [{bits - 1}:0] row;
      reg [{ports * bits - 1}:0] sought; reg [{width - 1}:0] data;
      wire [{ports * width - 1}:0] q, plain_q;
      codonmesh__{instance} memory ({pins}{reset}, .read_data(q));
      plain__{instance} plain ({pins}, .read_data(plain_q));
      initial begin #1 clk = 1; #1 clk = 0; rst = 0; #1;
        {chr(10).join(_traffic(built))} $display("done"); end
    endmodule
    """ + rename("".join(MEMORY_FILES.values()), "plain")
    plain = Rtl("codonmesh", Ports(1, 1), MEMORY_FILES | gate_files(built.tech.clock_gate))
    files = with_macros(plain, [built]).files
    for name, text in {**files, "bench.v": bench}.items():
        (folder / name).write_text(text)
    command = ["iverilog", "-s", "bench", "-o", "sim", *models, *files, "bench.v"]
    subprocess.run(command, cwd=folder, check=True)
    *faults, last = subprocess.check_output(["vvp", "sim"], cwd=folder, text=True).splitlines()
    assert last == "done"
    return faults
