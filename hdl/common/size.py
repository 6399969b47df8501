"""The counts by which a network is refused as too large to build."""

from dataclasses import dataclass

from codonmesh.model.network import Network
from codonmesh.model.shape import Shape


@dataclass(frozen=True)
class Size:
    """Totals over all levels. Shared taps count for each CN in `taps`, and once in `group_taps`."""

    cns: int
    taps: int
    group_taps: int
    entries: int
    table_bits: int


def size_of(source: Network | Shape) -> Size:
    if isinstance(source, Shape):
        entries = source.cns * source.codons << source.order
        each = source.codons * source.order
        return Size(
            source.cns, source.cns * each, source.groups * each, entries, entries * source.bits
        )
    return Size(
        cns=source.cns,
        taps=sum(level.taps.size * level.sharing for level in source.levels),
        group_taps=sum(level.taps.size for level in source.levels),
        entries=sum(level.tables.size for level in source.levels),
        table_bits=8 * source.table_bytes,
    )
