import pytest

from codonmesh.hdl.tools import ecp5 as fpga

TINY = ("--cns", 4, "--fan-in", 2, "--order", 2, "--redundancy", 1, "--patterns", 1)


def test_a_mesh_is_routed_with_its_tables_in_block_ram(cli):
    built = cli("fpga", *TINY, "--mesh", "1x1", "--json").json
    assert built["table_block_rams"] == 1
    assert 500 < built["luts"] < 5000
    assert built["fmax_mhz"] > 80


def test_a_direct_design_is_routed(cli):
    built = cli("fpga", *TINY, "--direct", "--json").json
    assert built["block_rams"] == 0
    assert built["luts"] > 0
    assert built["fmax_mhz"] > 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--mesh", "12x12"), "the ECP5 85k has 83,640"),
        (("--device", "100k"), "one of 25k, 45k, 85k"),
        (("--speed-grade", 5), "6, 7 or 8, not 5"),
    ],
)
def test_what_cannot_fit_is_refused_before_synthesis(cli, arguments, message):
    assert message in cli("fpga", *TINY, *arguments, status=2).err


def test_without_the_extra_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(fpga, "find_spec", lambda name: None)
    assert ".[fpga]" in cli("fpga", *TINY, status=2).err
