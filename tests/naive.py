"""A naive second evaluator, written straight from the file format's text, one vector at a time."""

import zlib
from dataclasses import replace


def naive_run(network, vector):
    """Gives (bits, sums, cycles) of the last level, in plain Python integers."""
    vector = [int(bit) for bit in vector]
    held = [list(vector) if level.preload else [0] * level.cns for level in network.levels]
    for cycle in range(1, network.cycles + 1):
        before = [list(bits) for bits in held]
        for number, level in enumerate(network.levels):
            state = vector + [bit for bits in held for bit in bits]
            sums = [_naive_sum(level, cn, state) for cn in range(level.cns)]
            held[number] = _naive_fire(level, sums)
        if held == before or cycle == network.cycles:
            return held[-1], sums, cycle
    raise AssertionError("a network runs at least one cycle")


def _naive_sum(level, cn, state):
    total = level.bias[cn].item()
    for codon, taps in enumerate(level.taps[cn // (level.cns // len(level.taps))]):
        address = int("".join(str(state[tap]) for tap in taps), 2)
        total += level.tables[cn, codon, address].item()
    return total


def _naive_fire(level, sums):
    if level.winners == 0:
        return [int(total >= 0) for total in sums]
    bits = [0] * level.cns
    for first in range(0, level.cns, level.pool):
        ranked = sorted(range(first, first + level.pool), key=lambda cn: (-sums[cn], cn))
        for cn in ranked[: level.winners]:
            bits[cn] = 1
    return bits


def naive_lessons(network, learning, rows, targets):
    """Gives the last tables, and for each lesson the bits, the sums and whether it updated."""
    *earlier, last = network.levels
    last = replace(last, tables=last.tables.astype(int))
    half, answers = 1 << learning.bits - 1, []
    for row, target in zip(rows.tolist(), targets.tolist(), strict=True):
        held = [list(row) if level.preload else [0] * level.cns for level in network.levels]
        for number, level in enumerate([*earlier, last]):
            state = row + [bit for bits in held for bit in bits]
            sums = [_naive_sum(level, cn, state) for cn in range(level.cns)]
            held[number] = _naive_fire(level, sums)
        if isinstance(target, int):
            rival = min(set(range(last.cns)) - {target}, key=lambda cn: (-sums[cn], cn))
            steps = {target: 1, rival: -1} if sums[target] - sums[rival] <= learning.margin else {}
        else:
            signs = {cn: 2 * bit - 1 for cn, bit in enumerate(target)}
            steps = {cn: sign for cn, sign in signs.items() if sign * sums[cn] <= learning.margin}
        lesson = (learning.lessons + len(answers)) % 2**32
        first = zlib.crc32((lesson ^ learning.seed).to_bytes(4, "little"))
        for cn, step in steps.items():
            for codon, taps in enumerate(last.taps[cn // last.sharing]):
                if (first + 2531 * codon) % 4096 < 4096 // learning.move_one_in:
                    at = cn, codon, int("".join(str(state[tap]) for tap in taps), 2)
                    last.tables[at] = max(-half, min(half - 1, last.tables[at] + step))
        answers.append((held[-1], sums, bool(steps)))
    return last.tables, *map(list, zip(*answers, strict=True))
