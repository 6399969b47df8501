"""Checking what the data sheet says of the pins that a plain run of vectors leaves still."""

from dataclasses import replace

import numpy as np

from codonmesh.hdl.common.axis import Ports
from codonmesh.sim.jobs import Host
from codonmesh.sim.mismatch import first_wrong_word
from codonmesh.sim.ports import adapter_of
from codonmesh.sim.simulators.interface import Simulator

# The fractions of clocks in which the host idles, and stalls.
_IDLE, _STALL = 0.25, 0.8


def pin_fault(
    host: Host, simulator: Simulator, ports: Ports, inputs: np.ndarray, cycles: int
) -> str | None:
    """What is wrong with the pins or registers, if anything is. No vector takes more `cycles`."""
    requests, answers = host.driver.pin_check(inputs)
    job = replace(host, idle=_IDLE, stall=_STALL).job(requests, len(answers), cycles, load=False)
    adapter = adapter_of(ports)
    reply = simulator.run(adapter.pin_job(job))
    if (word := first_wrong_word(reply, answers)) is None:
        return None
    if fault := adapter.fault(reply):
        return fault
    symptom = f"word {word} of the answer is wrong" if word < len(reply.words) else reply.fault
    return f"the results agree, but not with pauses, other TLASTs and spare bits set: {symptom}"
