"""The AXI4-Lite port: a bus master, and the accesses by which it checks the registers."""

from dataclasses import dataclass, replace
from typing import Any

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.words import chunks
from codonmesh.hdl.ports.axi_lite import ADDRESS_BITS, IDENTITY, Register, Status
from codonmesh.sim.ports.interface import Adapter
from codonmesh.sim.simulators.interface import Job, Reply

_ALL = (1 << 32) - 1
# Bounds on the clocks of one access, and on the beats that a chip holds besides its pipeline.
_ACCESS_CLOCKS, _HELD_BEATS = 10, 32
# A chip that takes no word for this many reads of STATUS is full.
_READS_WHILE_FULL = 8
# Reads of STATUS that may come between two beats.
_POLLS = 3


@dataclass(frozen=True)
class Step:
    """An access, made this many `times`, that checks a `promise`. Its `kind` may also be "reset".

    A write gives `data`, unless it sends the host's beat. A read must get `data` in the bits of
    `mask`, or else go back by this many steps, if it has a `retry`. `irq` is that pin afterwards.
    """

    promise: str
    kind: str
    address: int = 0
    data: int = 0
    mask: int = _ALL
    strobes: int = 0xF
    refused: bool = False
    irq: bool = False
    times: int = 1
    retry: int | None = None


def _read(register: Register, data: int, when: str, *, irq: bool = False) -> Step:
    return Step(f"{register.name} is {data:#x} {when}".strip(), "read", register, data, irq=irq)


def _write(register: Register, data: int, *, irq: bool = False) -> Step:
    promise = f"{register.name} takes {data:#x}, and a clock later irq is {irq:d}"
    return Step(promise, "write", register, data, irq=irq)


def _as_reset(cause: str) -> list[Step]:
    when = f"after {cause}"
    return [_read(Register.STATUS, Status.CAN_SEND, when), _read(Register.IRQ_ENABLE, 0, when)]


def _refusals(ports: Ports) -> list[Step]:
    """The accesses that an empty chip refuses. If one reached IRQ_ENABLE, `irq` would stay low."""
    high = [Register.IRQ_ENABLE | 1 << bit for bit in range(5, ADDRESS_BITS)]
    unread = [Register.SEND, Register.SEND_LAST, Register.RECEIVE, Register.RESET, *high]
    unwritten = [Register.ID, Register.SIGNATURE, Register.RECEIVE, *high]
    unwritten += [Register.SEND_LAST] * (chunks(ports.in_bits) > 1)
    refused = "is refused, sets REFUSED and raises irq"
    steps = [
        Step(f"a {kind} at {address:#04x} of an empty chip {refused}", kind, address)
        for kind, addresses in (("read", unread), ("write", unwritten))
        for address in addresses
    ]
    registers = [Register.IRQ_ENABLE, Register.SEND, Register.RESET, Register.IRQ_ENABLE]
    steps += [
        Step(f"a write of 3 bytes {refused}", "write", register, 1, strobes=0xF ^ 1 << byte)
        for byte, register in enumerate(registers)
    ]
    return [replace(step, refused=True, irq=True) for step in steps]


def _steps(ports: Ports) -> list[Step]:
    """The whole check. It leaves the chip as after a reset."""
    enable, status, words = Register.IRQ_ENABLE, Register.STATUS, chunks(ports.in_bits)
    send = Step("a word is taken while CAN_SEND is set", "write", Register.SEND)
    # A part of a beat is left in hand at each reset, which must drop it.
    part = [send] * (words > 1)
    beat = [replace(send, times=words - 1)] * (words > 1)
    beat += [replace(send, address=Register.SEND_LAST)]
    answered, refused = Status.CAN_RECEIVE | Status.LAST, Status.CAN_SEND | Status.REFUSED

    steps = [_read(Register.ID, IDENTITY, ""), _read(Register.SIGNATURE, ports.signature, "")]
    steps += _as_reset("power-up")
    for bit in (Status.CAN_SEND, Status.CAN_RECEIVE, Status.REFUSED):
        irq = bit == Status.CAN_SEND
        steps += [_write(enable, bit, irq=irq), _read(enable, bit, "once so written", irq=irq)]
    for refusal in _refusals(ports):
        steps += [_write(status, Status.REFUSED), refusal]
    steps += [_write(status, _ALL - Status.REFUSED, irq=True), _write(Register.RESET, 0, irq=True)]
    steps += [_read(status, refused, "after a refusal", irq=True)]
    steps += [replace(each, irq=True) for each in part]
    steps += [Step("irq, READY and VALID are low in reset", "reset"), *_as_reset("a reset")]

    steps += beat
    steps += [replace(_read(status, answered, "in time"), mask=Status.CAN_RECEIVE, retry=0)]
    steps += [_read(status, Status.CAN_SEND | answered, "while a beat with TLAST waits")]
    steps += [_write(enable, Status.CAN_RECEIVE, irq=True), _write(enable, 0), *beat]
    full = _read(status, answered, "when the chip is full")
    steps += [replace(full, mask=Status.CAN_SEND, times=_READS_WHILE_FULL, retry=len(beat)), full]
    steps += [_write(enable, Status.CAN_SEND)]
    steps += [Step("a word is refused without CAN_SEND", "write", Register.SEND, refused=True)]
    receive = Step("a word is given while CAN_RECEIVE is set", "read", Register.RECEIVE, mask=0)
    steps += [receive] * (chunks(ports.out_bits) > 1)
    steps += [_write(enable, Status.REFUSED, irq=True), _write(Register.RESET, 1)]
    return [*steps, *_as_reset("RESET"), *part, _write(Register.RESET, 1), *_as_reset("RESET")]


class AxiLiteAdapter(Adapter):
    module, checks, transport = "bus_master", "the registers", "axi_lite_transport.j2"

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"steps": _steps(self.ports)}

    def waits_per_beat(self) -> int:
        return chunks(self.ports.in_bits) + chunks(self.ports.out_bits) + _POLLS

    def patience(self, patience: int) -> int:
        beat = chunks(self.ports.in_bits) + _READS_WHILE_FULL
        accesses = sum(step.times for step in _steps(self.ports)) + _HELD_BEATS * beat
        return 2 * patience + _ACCESS_CLOCKS * accesses

    def pin_job(self, job: Job) -> Job:
        """The host never stalls, since the master's own check holds back the responses."""
        return replace(job, early=True, stall=0, patience=self.patience(job.patience))

    def fault(self, reply: Reply) -> str | None:
        """The master gives its step's number in every clock, which is faster than a bus can be."""
        if len(reply.clocks) < 2 or reply.clocks[-1] - reply.clocks[-2] > 1:
            return None
        step = _steps(self.ports)[reply.words.data[-1, 0]]
        return f"the AXI4-Lite port fails the check that {step.promise}"
