"""The counts by which a network is refused as too large to build."""

from dataclasses import dataclass

from codonmesh.model.network import Network
from codonmesh.model.shape import Shape


@dataclass(frozen=True)
class Size:
    """CNs, taps and table entries, over all levels. Shared taps count once for each CN."""

    cns: int
    taps: int
    entries: int


def size_of(source: Network | Shape) -> Size:
    levels = [source] if isinstance(source, Shape) else source.levels
    return Size(
        cns=source.cns,
        taps=sum(level.cns * level.codons * level.order for level in levels),
        entries=sum(level.cns * level.codons << level.order for level in levels),
    )
