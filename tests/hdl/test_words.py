import numpy as np
import pytest
from amaranth.hdl import signed
from amaranth.lib import data
from hypothesis import given
from hypothesis import strategies as st

from codonmesh.floorplan.mesh.chip import Chip
from codonmesh.hdl.common.words import Words, pack, pack_bits, unpack_bits
from codonmesh.hdl.mesh.protocol import OWN_WORD, Layouts


@given(st.lists(st.integers(1, 32), min_size=1, max_size=8), st.randoms())
def test_packing_agrees_with_amaranth(widths, random):
    layout = data.StructLayout({f"f{index}": signed(width) for index, width in enumerate(widths)})
    values = {f"f{i}": random.randrange(-(1 << w - 1), 1 << w - 1) for i, w in enumerate(widths)}
    assert (
        int.from_bytes(pack(layout, values).tobytes(), "little") == layout.const(values).as_bits()
    )


def test_bits_go_lowest_first():
    bits = np.zeros((1, 40), np.uint8)
    bits[0, [0, 9, 33]] = 1
    assert pack_bits(bits).tolist() == [[0x201, 0x2]]
    assert np.array_equal(unpack_bits(pack_bits(bits))[:, :40], bits)


def test_hex_is_tlast_and_then_the_data():
    words = Words(np.array([[0xDEADBEEF, 1], [2, 0]], np.uint32), np.array([False, True]))
    assert words.to_hex() == b"000000001deadbeef\n10000000000000002\n"
    again = Words.from_hex(words.to_hex().upper().replace(b"\n", b"\r\n"), chunks=2)
    assert np.array_equal(again.data, words.data)
    assert np.array_equal(again.last, words.last)


@pytest.mark.parametrize(
    "text", [b"0123", b"0123456xy\n", b"200000000\n", b"0000000\n00000000000\n"]
)
def test_anything_else_is_not_hex(text):
    with pytest.raises(ValueError):
        Words.from_hex(text)


@given(st.randoms())
def test_the_floorplan_prices_the_widths_that_the_rtl_has(random):
    small = {name: random.randint(1, 16) for name in ("width", "height", "lanes", "order")}
    small |= {name: random.randint(1, 32) for name in ("entry_bits", "sum_bits")}
    small["split"] = random.choice([n for n in range(1, 17) if small["lanes"] % n == 0])
    small["bank"] = random.randint(1, 32 * small["split"] // small["lanes"])
    small["buffers"] = random.randint(1, 2)
    small |= random.choice([{"learning": 1}, {"learning": 0, "labels": 1}])
    names = Chip.__dataclass_fields__
    chip = Chip(**{name: small.get(name, random.randint(1, 5000)) for name in names})
    layouts = Layouts(chip)
    memories = chip.lane_memories | chip.pn_memories | chip.host_memories
    rows = {
        "tables": layouts.entries,
        "taps": layouts.taps,
        "biases": layouts.key,
        "words": OWN_WORD,
        "sends": layouts.send,
        "program": layouts.step,
        "feeds": layouts.feed,
    }
    assert {name: memories[name].width for name in rows} == {n: row.size for n, row in rows.items()}
    assert chip.flit_bits == layouts.flit.size
