import numpy as np
import pytest

from codonmesh.floorplan.cost.direct_luts import estimate_luts
from codonmesh.floorplan.design import fit
from codonmesh.floorplan.options import ChipOptions
from codonmesh.flow.fpga import build_for_fpga
from codonmesh.flow.train import train
from codonmesh.hdl.tools import ecp5 as fpga
from codonmesh.model.errors import InputError
from codonmesh.model.network import Level, Network

TINY = ("--cns", 4, "--fan-in", 2, "--order", 2, "--redundancy", 1, "--patterns", 1)


def test_a_mesh_is_routed_with_its_tables_in_block_ram(cli):
    built = cli("fpga", *TINY, "--mesh", "1x1", "--json").json
    assert built["table_block_rams"] == 1
    assert 500 < built["luts"] < 5000
    assert built["fmax_mhz"] > 80


def test_a_direct_design_is_routed(cli):
    built = cli("fpga", *TINY, "--direct", "--json").json
    assert built["device"] == "12k"
    assert built["block_rams"] == 0
    assert built["luts"] > 0
    assert built["fmax_mhz"] > 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--mesh", "12x12"), "the ECP5 85k has 83,640"),
        (("--device", "100k"), "one of 12k, 25k, 45k, 85k"),
        (("--speed-grade", 5), "6, 7 or 8, not 5"),
        (("--family", "gowin"), "ecp5 or xilinx"),
        (("--family", "xilinx", "--device", "25k"), "--device does not apply"),
    ],
)
def test_what_cannot_fit_is_refused_before_synthesis(cli, arguments, message):
    assert message in cli("fpga", *TINY, *arguments, status=2).err


@pytest.mark.parametrize(
    ("needs", "device"),
    [
        ((12_096, 12_096, 32), "12k"),
        ((10, 12_097, 0), "25k"),
        ((10, 30_000, 0), "45k"),
        ((10, 10, 109), "85k"),
    ],
)
def test_the_scarcest_resource_chooses_the_device(needs, device):
    assert fpga.smallest_that_holds(list(fpga.DEVICES), fpga.Resources(*needs)) == device


def test_too_many_flip_flops_are_named(cli, monkeypatch):
    monkeypatch.setitem(fpga.DEVICES, "12k", fpga.Resources(12_096, 5, 32))
    err = cli("fpga", *TINY, "--direct", "--device", "12k", status=2).err
    assert "flip-flops, but the ECP5 12k has 5" in err


def test_a_design_that_packing_makes_too_large_goes_to_the_next_device(monkeypatch):
    route = fpga._route

    def swollen(*arguments):
        report = route(*arguments)
        report["utilization"]["TRELLIS_COMB"]["used"] += 12_096
        return report

    monkeypatch.setattr(fpga, "_route", swollen)
    built = build_for_fpga(Network(1, [Level([[[0]]], [[[-1, 0]]])]), ChipOptions(direct=True))
    assert built.device == "25k"
    assert "on an ECP5 25k" in repr(built)


@pytest.mark.parametrize("keywords", [{"device": 25}, {"speed_grade": "6"}, {"hardware": (2, 2)}])
def test_python_refuses_a_wrong_type(keywords):
    with pytest.raises(InputError, match=f"`{next(iter(keywords))}` must be"):
        build_for_fpga("net.npz", **keywords)


def test_without_the_extra_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(fpga, "find_spec", lambda name: None)
    assert ".[fpga]" in cli("fpga", *TINY, status=2).err


def test_xilinx_luts_are_counted_with_the_encoder_and_without_routing(cli, tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 3))
    network = train(x, x.sum(axis=1) > 0, luts=12, epochs=2, output=tmp_path / "net.npz").network
    options = {"features": 8, "outputs": "class", "port": "plain", "latency": 2}
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    found = cli(
        "fpga", tmp_path / "net.npz", "--direct", *flags, "--family", "xilinx", "--json"
    ).json
    assert found["latency_clocks"] == 2
    assert 0 < found["encoder_luts"] <= 2 * found["comparators"] <= 2 * network.inputs
    assert 2 < found["flip_flops"] < 2 + 1 + found["comparators"] + 1
    estimate = estimate_luts(fit(network, ChipOptions(direct=True, **options)))
    assert found["encoder_luts"] < found["luts"] == pytest.approx(estimate, rel=0.3)
