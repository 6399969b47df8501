import pytest
from benches import element, pn, router, run_bench

from codonmesh.hdl.mesh.element import Element
from codonmesh.hdl.mesh.pn import PN
from codonmesh.hdl.mesh.router import Router

PARTS = {
    "element": (lambda: Element(element.DESIGN.chip), 2, (" + ", " - ")),
    "router": (lambda: Router(router.CHIP), 4, (" > ", " >= ")),
    "pn": (lambda: PN(pn.DESIGN.chip), 4, (" >= ", " < ")),
}


@pytest.mark.parametrize("name", PARTS)
def test_the_part_passes_its_cocotb_bench(name):
    make, tests, _ = PARTS[name]
    passed, failed = run_bench(make(), name)
    assert (len(passed), failed) == (tests, [])


@pytest.mark.parametrize("name", PARTS)
def test_a_broken_part_fails_it(name):
    make, _, (right, wrong) = PARTS[name]
    passed, failed = run_bench(make(), name, lambda text: text.replace(right, wrong))
    assert failed
    assert not passed
