"""The AXI4-Lite port: a few registers around the two streams of either style."""

import re
from dataclasses import replace
from enum import IntEnum, IntFlag
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.axis import Ports, awake
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.ports.bridge import Bridge, BridgeWrapper

ADDRESS_BITS = 8
# "CM", and the revision of the register map.
IDENTITY = 0x434D_0001


class Register(IntEnum):
    """Byte offsets."""

    ID = 0x00
    SIGNATURE = 0x04
    STATUS = 0x08
    IRQ_ENABLE = 0x0C
    SEND = 0x10
    SEND_LAST = 0x14
    RECEIVE = 0x18
    RESET = 0x1C


class Status(IntFlag):
    """The bits of STATUS and of IRQ_ENABLE, which has all but LAST."""

    CAN_SEND = 1
    CAN_RECEIVE = 2
    REFUSED = 4
    LAST = 8


# As the bus's manager sees it.
BUS = wiring.Signature(
    {
        "awaddr": Out(ADDRESS_BITS),
        "awprot": Out(3),
        "awvalid": Out(1),
        "awready": In(1),
        "wdata": Out(WORD),
        "wstrb": Out(WORD // 8),
        "wvalid": Out(1),
        "wready": In(1),
        "bresp": In(2),
        "bvalid": In(1),
        "bready": Out(1),
        "araddr": Out(ADDRESS_BITS),
        "arprot": Out(3),
        "arvalid": Out(1),
        "arready": In(1),
        "rdata": In(WORD),
        "rresp": In(2),
        "rvalid": In(1),
        "rready": Out(1),
    }
)
_PINS = {"s_axi": In(BUS), "irq": Out(1)}


class AxiLiteRegisters(Bridge):
    """AXI4-Lite registers that write one stream and read another, 32 bits at a time, low word
    first. No access waits for the core: one that cannot be done at once is refused with SLVERR.

    `Register` and `Status` are the register map, and SIGNATURE reads as `signature`.

    Members
    -------
    s_axi : In(BUS)
        A read is answered one clock after its address is offered, and a write two clocks after
        both its address and its data are. In reset, every READY and VALID is low.
    irq : Out
        High while a bit is set in both STATUS and IRQ_ENABLE, a clock late.
    o, i : Out(stream), In(stream)
        Beats with the fields ``data``, of `in_bits` and of `out_bits`, and ``last``.
        A beat from ``i`` is taken when its last word is read.
    reset_core : Out
        High for one clock after 1 is written to RESET.
    """

    def __init__(self, *, in_bits: int = WORD, out_bits: int = WORD, signature: int = 0) -> None:
        if not 0 <= signature < 1 << WORD:
            raise ValueError(f"A signature must fit {WORD} bits, unlike {signature:#x}")
        self._constants = {Register.ID: IDENTITY, Register.SIGNATURE: signature}
        super().__init__(_PINS, in_bits, out_bits)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        refused = Signal()
        interrupt = Signal()
        irq_enable = Signal(3)
        status = Signal(4)
        has_last = self.i.valid & self.i.payload.last
        m.d.comb += [
            status.eq(Cat(~self.o.valid, self.i.valid, refused, has_last)),
            self.irq.eq(interrupt & awake()),
        ]
        m.d.sync += interrupt.eq((status[:3] & irq_enable).any())
        self._write_channels(m, refused, irq_enable)
        self._read_channels(m, refused, {Register.STATUS: status, Register.IRQ_ENABLE: irq_enable})
        with m.If(self.reset_core):
            m.d.sync += [each.eq(0) for each in (self.o.valid, refused, interrupt, irq_enable)]
        return m

    def _write_channels(self, m: Module, refused: Signal, irq_enable: Signal) -> None:
        """A write is taken once both its address and its data are there."""
        bus = self.s_axi
        writing = Signal()
        write_done = Signal()
        write_refused = Signal(reset_less=True)
        is_send = Signal()
        is_setting = Signal()
        may_write = Signal()
        write = Signal()
        send = Signal()
        to = _decoded(m, bus.awaddr, "to")
        ends_beat = self._send(m, send, last=to[Register.SEND_LAST])
        m.d.comb += [
            is_send.eq(to[Register.SEND] | to[Register.SEND_LAST] & ends_beat),
            is_setting.eq(to[Register.STATUS] | to[Register.IRQ_ENABLE] | to[Register.RESET]),
            may_write.eq(bus.wstrb.all() & (is_setting | is_send & ~self.o.valid)),
            write.eq(writing & may_write),
            send.eq(write & is_send),
            bus.awready.eq(writing & awake()),
            bus.wready.eq(bus.awready),
            bus.bresp.eq(Cat(0, write_refused)),
            bus.bvalid.eq(write_done & awake()),
        ]
        m.d.sync += [
            writing.eq(bus.awvalid & bus.wvalid & ~writing & (~write_done | bus.bready)),
            write_done.eq(writing | write_done & ~bus.bready),
            self.reset_core.eq(write & to[Register.RESET] & bus.wdata[0]),
        ]
        with m.If(writing):
            m.d.sync += write_refused.eq(~may_write)
        with m.If(writing & ~may_write):
            m.d.sync += refused.eq(1)
        with m.Elif(write & to[Register.STATUS] & bus.wdata[Status.REFUSED.bit_length() - 1]):
            m.d.sync += refused.eq(0)
        with m.If(write & to[Register.IRQ_ENABLE]):
            m.d.sync += irq_enable.eq(bus.wdata)

    def _read_channels(self, m: Module, refused: Signal, flags: dict[Register, Signal]) -> None:
        bus = self.s_axi
        reading = Signal()
        read_done = Signal()
        read_refused = Signal(reset_less=True)
        read_data = Signal(WORD, reset_less=True)
        answer = Signal(WORD)
        has_word = Signal()
        may_read = Signal()
        at, always_read = _decoded(m, bus.araddr, "at"), self._constants | flags
        chosen = Mux(has_word, self._receive(m, reading & has_word), 0)
        for register, value in reversed(always_read.items()):
            chosen = Mux(at[register], value, chosen)
        m.d.comb += [
            reading.eq(bus.arvalid & bus.arready),
            answer.eq(chosen),
            has_word.eq(at[Register.RECEIVE] & self.i.valid),
            may_read.eq(Cat(has_word, *(at[register] for register in always_read)).any()),
            bus.arready.eq(~read_done & awake()),
            bus.rdata.eq(read_data),
            bus.rresp.eq(Cat(0, read_refused)),
            bus.rvalid.eq(read_done & awake()),
        ]
        m.d.sync += read_done.eq(reading | read_done & ~bus.rready)
        with m.If(reading):
            m.d.sync += [read_data.eq(answer), read_refused.eq(~may_read)]
        with m.If(reading & ~may_read):
            m.d.sync += refused.eq(1)

    def _send(self, m: Module, send: Value, last: Value) -> Value:
        """Gather the written words into a beat. Gives whether the next word ends the beat."""
        bits = len(self.o.payload.data)
        sent, ends_beat = self._count(m, "sent", chunks(bits), send)
        words = [
            Signal(min(WORD, bits - low), name=f"word{low // WORD}", reset_less=True)
            for low in range(0, bits, WORD)
        ]
        is_last = Signal(reset_less=True)
        for number, word in enumerate(words):
            with m.If(send & (sent == number)):
                m.d.sync += word.eq(self.s_axi.wdata)
        with m.If(send):
            m.d.sync += is_last.eq(last)
        m.d.sync += self.o.valid.eq(send & ends_beat | self.o.valid & ~self.o.ready)
        m.d.comb += self.o.payload.eq(Cat(*words, is_last))
        return ends_beat

    def _receive(self, m: Module, receive: Value) -> Value:
        """The next word of the beat that waits."""
        beat = self.i.payload.data
        received, ends_beat = self._count(m, "received", chunks(len(beat)), receive)
        m.d.comb += self.i.ready.eq(receive & ends_beat)
        # `word_select` would multiply.
        return beat.bit_select(Cat(Const(0, range(WORD)), received), WORD)

    def _count(self, m: Module, name: str, words: int, step: Value) -> tuple[Value, Value]:
        """The words of a beat that have passed, and whether only one is left."""
        if words == 1:
            return Const(0), Const(1)
        count = Signal(range(words), name=name)
        ends_beat = Signal(name=f"{name}_all_but_one")
        m.d.comb += ends_beat.eq(count == words - 1)
        with m.If(self.reset_core | step & ends_beat):
            m.d.sync += count.eq(0)
        with m.Elif(step):
            m.d.sync += count.eq(count + 1)
        return count, ends_beat


def _decoded(m: Module, address: Value, prefix: str) -> dict[Register, Signal]:
    """Whether `address`, without its two low bits, is that of each register."""
    found = {register: Signal(name=f"{prefix}_{register.name.lower()}") for register in Register}
    m.d.comb += [each.eq(address[2:] == register >> 2) for register, each in found.items()]
    return found


class AxiLiteWrapper(BridgeWrapper):
    sheet, instance = "axi_lite.md.j2", "registers"

    def members(self) -> dict[str, wiring.Member]:
        return _PINS

    def bridge(self) -> Bridge:
        ports = self.ports
        return AxiLiteRegisters(
            in_bits=ports.in_bits, out_bits=ports.out_bits, signature=ports.signature
        )

    def facts(self) -> dict[str, Any]:
        register_map = {"Register": Register, "Status": Status, "identity": IDENTITY}
        return super().facts() | register_map | {"address_bits": ADDRESS_BITS}

    def as_promised(self, datasheet: str) -> Ports:
        found = re.search(r"\| SIGNATURE \| read \| `(0x[0-9a-f]{8})`", datasheet)
        return replace(self.ports, signature=int(found[1], 16)) if found else self.ports
