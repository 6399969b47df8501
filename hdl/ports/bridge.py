"""Ports that have logic of their own: a bridge between the chip's pins and the core's streams."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Instance, Module, ResetInserter, ResetSignal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from codonmesh.hdl.common.axis import Ports
from codonmesh.hdl.common.convert import Parts, instance_of
from codonmesh.hdl.common.names import CORE, DEFAULT_TOP, module_name
from codonmesh.hdl.ports.interface import Wrapper


class Bridge(wiring.Component):
    """Carries beats between some `pins`, which are further members, and the streams of a core.

    Members
    -------
    o : Out(stream)
        Beats for the core, with the fields ``data`` of `in_bits`, and ``last``.
    i : In(stream)
        Beats from the core, with ``data`` of `out_bits`, and ``last``.
    reset_core : Out
        High in a clock in which the host resets the core.
    """

    def __init__(self, pins: Mapping[str, wiring.Member], in_bits: int, out_bits: int) -> None:
        if min(in_bits, out_bits) < 1:
            raise ValueError(f"A beat needs at least one bit, not {min(in_bits, out_bits)}")
        self.pins = dict(pins)
        o, i = (data.StructLayout({"data": bits, "last": 1}) for bits in (in_bits, out_bits))
        streams = {"o": Out(stream.Signature(o)), "i": In(stream.Signature(i))}
        super().__init__(self.pins | streams | {"reset_core": Out(1)})


class Bridged(wiring.Component):
    """The whole chip: a core with one stream in and one out, behind the bridge to its pins.

    The `core` has the members ``s_axis_*`` and ``m_axis_*``, as a `Mesh` does. The two become
    submodules, the `bridge` under the given `name`.

    Members
    -------
    The bridge's pins, and then any other members of the core.
    """

    def __init__(self, core: wiring.Component, bridge: Bridge, *, name: str = "bridge") -> None:
        self._core, self._bridge, self._name = core, bridge, name
        for pin, beat in (("s_axis_tdata", bridge.o.payload), ("m_axis_tdata", bridge.i.payload)):
            if (bits := len(getattr(core, pin))) != len(beat.data):
                raise ValueError(f"A bridge to {pin} needs {bits} bits, not {len(beat.data)}")
        members = core.signature.members.items()
        self._others = {name: each for name, each in members if "_axis_t" not in name}
        super().__init__(bridge.pins | self._others)

    def elaborate(self, platform: Any) -> Module:
        m, core, bridge = Module(), self._core, self._bridge
        m.submodules[self._name] = bridge
        m.submodules[CORE] = ResetInserter(bridge.reset_core)(core)
        m.d.comb += [
            core.s_axis_tdata.eq(bridge.o.payload.data),
            core.s_axis_tlast.eq(bridge.o.payload.last),
            core.s_axis_tvalid.eq(bridge.o.valid),
            bridge.o.ready.eq(core.s_axis_tready),
            bridge.i.payload.data.eq(core.m_axis_tdata),
            bridge.i.payload.last.eq(core.m_axis_tlast),
            bridge.i.valid.eq(core.m_axis_tvalid),
            core.m_axis_tready.eq(bridge.i.ready),
        ]
        for part, members in ((bridge, bridge.pins), (core, self._others)):
            shown = wiring.Signature(members)
            for (_, pin, inner), (*_, outer) in zip(
                shown.flatten(part), shown.flatten(self), strict=True
            ):
                m.d.comb += inner.eq(outer) if pin.flow == In else outer.eq(inner)
        return m


class _ExportedCore(wiring.Component):
    """An instance of the core's Verilog. `ResetInserter` cannot reach into it, hence `reset`."""

    def __init__(self, ports: Ports, reset: Value) -> None:
        self._reset = reset
        super().__init__(ports.members())

    def elaborate(self, platform: Any) -> Instance:
        return instance_of(self, module_name(CORE), ResetSignal() | self._reset)


class BridgeWrapper(Wrapper, ABC):
    """The top module is `Bridged`, and the style's own top module becomes its core."""

    core = CORE
    # The bridge's instance, which also names its module.
    instance = "bridge"

    @abstractmethod
    def members(self) -> dict[str, wiring.Member]: ...

    @abstractmethod
    def bridge(self) -> Bridge:
        """One whose pins are `members`."""

    def parts(self, core: Parts) -> Parts:
        bridge = self.bridge()
        top = Bridged(_ExportedCore(self.ports, bridge.reset_core), bridge, name=self.instance)
        return {**core, module_name(CORE): core[DEFAULT_TOP], DEFAULT_TOP: top}
