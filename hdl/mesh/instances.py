"""Where each memory's instance is in a tile, or in the top module, once that is flattened."""

from codonmesh.floorplan.mesh.chip import Chip

_PATHS = {
    "state": "pn.lanes.state",
    "keys": "pn.key_store",
    "words": "pn.packer.store{copy}",
    "sends": "pn.sender.sends.ram",
    "program": "pn.sequencer.store.ram",
    "feeds": "host.feeds.ram",
    "fetches": "host.runner.fetcher.fetches.ram",
    "outputs": "host.runner.answerer.outputs{copy}.ram",
    "totals": "host.runner.picker.totals.ram",
    "labels": "host.runner.lessons.labels.ram",
}


def instance_paths(chip: Chip, memory: str) -> list[str]:
    """The path of each copy of the memory of this name."""
    copies = range(chip.copies(memory))
    if memory in _PATHS:
        return [_PATHS[memory].format(copy=copy) for copy in copies]
    places = (divmod(copy, len(copies) // chip.elements) for copy in copies)
    return [f"pn.lanes.element{element}.{memory}{number}.ram" for element, number in places]
