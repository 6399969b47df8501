"""Random traffic through an exported memory module, against the contract in the data sheet."""

import subprocess

import numpy as np

from codonmesh.hdl.asic.memories import with_macros
from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.ram import MEMORY_FILES
from codonmesh.hdl.verilog import Rtl

STEPS = 400


def memory_faults(built, folder, models):
    """The lines on which Icarus saw the wrong data. `models` are its arguments for the macros."""
    memory, rng = built.memory, np.random.default_rng(0)
    width, bits, ports = memory.width, memory.address_bits, max(1, memory.read_ports)
    # The rows at the ends of each bank, and for each address bit a row that has only that one.
    ends = np.cumsum([bank.rows for bank in built.banks for _ in range(bank.count)], dtype=int)
    rows = [0, *ends - 1, *ends, *(1 << np.arange(bits))]
    rows = sorted({int(row) for row in rows if row < memory.depth})
    stored, held, lines = {}, [None] * ports, []
    for step in range(STEPS):
        filling = step < len(rows)
        row = rows[step] if filling else int(rng.choice(rows))
        write, read = filling or rng.random() < 0.3, not filling and rng.random() < 0.5
        sought = [int(rng.choice(rows)) for _ in held] if memory.read_ports else [row]
        data = int.from_bytes(rng.bytes(width // 8 + 1)) % (1 << width)
        if read and (memory.read_ports or not write):
            held = [None if write and each == row else stored[each] for each in sought]
        stored |= {row: data} if write else {}
        packed = sum(each << bits * port for port, each in enumerate(sought))
        lines.append(
            f"write = {write:d}; read = {read:d}; row = {row}; sought = 'h{packed:x}; "
            f"data = {width}'h{data:x}; #1 clk = 1; #1 clk = 0; row = ~row; sought = ~sought; #1;"
        )
        lines += [
            f'if (q[{port * width} +: {width}] !== {width}\'h{value:x}) $display("step {step}");'
            for port, value in enumerate(held)
            if value is not None
        ]
    sizes = f"{width}, {max(2, memory.depth)}, {bits}"
    instance = f"codonmesh__ram #({sizes}) memory (.address(row),"
    if memory.read_ports:
        instance = f"codonmesh__register_file #({sizes}, {ports}) memory ("
        instance += ".write_address(row), .read_address(sought),"
    instance += " .rst(rst)," * any(macro.needs_reset for macro in built.macros)
    bench = f"""module bench;
      reg rst = 1, clk = 0, write, read; reg [{bits - 1}:0] row; reg [{ports * bits - 1}:0] sought;
      reg [{width - 1}:0] data; wire [{ports * width - 1}:0] q;
      {instance} .clk(clk), .write(write), .read(read), .write_data(data), .read_data(q));
      initial begin #1 clk = 1; #1 clk = 0; rst = 0; #1;
        {chr(10).join(lines)} $display("done"); end
    endmodule"""
    files = with_macros(Rtl("codonmesh", Ports(1, 1), MEMORY_FILES), [built]).files
    for name, text in {**files, "bench.v": bench}.items():
        (folder / name).write_text(text)
    command = ["iverilog", "-s", "bench", "-o", "sim", *models, *files, "bench.v"]
    subprocess.run(command, cwd=folder, check=True)
    *faults, last = subprocess.check_output(["vvp", "sim"], cwd=folder, text=True).splitlines()
    assert last == "done"
    return faults
