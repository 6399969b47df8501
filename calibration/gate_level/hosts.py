"""Hosts that carry beats through the pins of a simulated netlist, as fast as its port allows."""

from collections.abc import Iterator

import numpy as np

from codonmesh.floorplan.mesh.chip import WORD
from codonmesh.hdl.common.words import Words, unpack_bits
from codonmesh.hdl.ports.axi_lite import Register, Status

from .simulation import GateSimulator


def exchange(
    simulator: GateSimulator, requests: Words, answers: Words, patience: int
) -> Iterator[int]:
    """Offer the requests until all answers have come. Gives their number after each of them."""
    host = _on_the_bus if "s_axi_wdata" in simulator.inputs else _on_streams
    beats = host(simulator, requests, answers.data.shape[1], patience)
    for number, (wanted, bits) in enumerate(zip(unpack_bits(answers.data), beats, strict=False)):
        assert (bits == wanted[: len(bits)]).all(), f"answer word {number} is wrong"
        yield number + 1


def _on_streams(
    simulator: GateSimulator, requests: Words, _: int, patience: int
) -> Iterator[np.ndarray]:
    pins, given, sent, silent = simulator.inputs, unpack_bits(requests.data), 0, 0
    is_plain = "m_axis_tready" not in pins
    if not is_plain:
        pins["m_axis_tready"][:] = 1
    while silent <= patience:
        pins["s_axis_tvalid"][:] = offered = sent < len(requests)
        if offered:
            pins["s_axis_tdata"][:] = given[sent, : len(pins["s_axis_tdata"])]
        if offered and not is_plain:
            pins["s_axis_tlast"][:] = requests.last[sent]
        simulator.step()
        taken = offered and (is_plain or simulator.output("s_axis_tready")[0])
        answered = simulator.output("m_axis_tvalid")[0]
        sent, silent = sent + taken, 0 if answered or taken else silent + 1
        if answered:
            yield simulator.output("m_axis_tdata")
    raise AssertionError("the netlist hangs")


def _on_the_bus(
    simulator: GateSimulator, requests: Words, answer_words: int, patience: int
) -> Iterator[np.ndarray]:
    """It reads STATUS before each beat, and for as long as it can neither send nor receive."""
    sent, silent = 0, 0
    while silent <= patience:
        status, silent = _access(simulator, Register.STATUS), silent + 1
        if status[Status.CAN_RECEIVE.bit_length() - 1]:
            silent = 0
            yield np.hstack([_access(simulator, Register.RECEIVE) for _ in range(answer_words)])
        elif status[Status.CAN_SEND.bit_length() - 1] and sent < len(requests):
            *words, end = unpack_bits(requests.data[sent]).reshape(-1, WORD)
            for word in words:
                _access(simulator, Register.SEND, word)
            _access(simulator, Register.SEND_LAST if requests.last[sent] else Register.SEND, end)
            sent, silent = sent + 1, 0
    raise AssertionError("the netlist hangs")


def _access(
    simulator: GateSimulator, register: Register, word: np.ndarray | None = None
) -> np.ndarray:
    """Write a word's bits, or else read them."""
    pins = {name.removeprefix("s_axi_"): bits for name, bits in simulator.inputs.items()}
    (address, *data), response = (["ar"], "r") if word is None else (["aw", "w"], "b")
    pins[f"{address}addr"][:] = register >> np.arange(len(pins[f"{address}addr"])) & 1
    pins["wstrb"][:] = pins["rready"][:] = pins["bready"][:] = 1
    if word is not None:
        pins["wdata"][:] = word
    for is_valid in [1] * (1 + len(data)) + [0]:
        for channel in (address, *data):
            pins[f"{channel}valid"][:] = is_valid
        simulator.step()
    assert simulator.output(f"s_axi_{response}valid")[0], f"{register.name} does not answer"
    assert not simulator.output(f"s_axi_{response}resp").any(), f"{register.name} is refused"
    return simulator.output("s_axi_rdata")
