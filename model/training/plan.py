"""The defaults: a recipe and the data's size and kind become exact levels and a schedule."""

import math
from dataclasses import dataclass, replace

from codonmesh.model.errors import InputError, naming
from codonmesh.model.sharing import USUAL_SHARE, largest_share
from codonmesh.model.support import limits
from codonmesh.model.support.words import counted
from codonmesh.model.training.budget import Size
from codonmesh.model.training.descent import Schedule
from codonmesh.model.training.recipe import Recipe

TRAINED_ENTRIES = limits.Limit("the number of table entries to train, before pruning,", 1 << 27)
BATCH_LOOKUPS = limits.Limit("the number of lookups in a batch", 1 << 27)
WIRING_SCORES = limits.Limit("the number of scores for learned wiring", 1 << 29)
_BITS, _FAN_IN, _SHARED_FAN_IN = 4, 16, 32
# Hidden CNs share by default only if that leaves this many fields, which tap each bit so often.
_LEAST_FIELDS, _LEAST_COVER = 16, 2.5
# The most bits that a tap chooses among, the fewest, and the most scores of all taps together.
_CANDIDATES, _LEAST_CANDIDATES, _SCORES = 1024, 64, 1 << 25
_PATCH_PIXELS = 45
_FEW_CODONS, _FEW_LUTS = 16, 1 << 14
# The decay of cross-entropy that matches a ridge penalty of 1, for one row.
_DECAY = 5
LARGE_DATA = 10_000
_LONGEST_EPOCH, _LONGEST_EPOCH_OF_TABLES = 300, 150


@dataclass(frozen=True)
class LevelPlan:
    """`cns` CNs in `groups` that share taps, starting with `codons` each.

    With a `fan_in`, each group keeps to a receptive field of that many bits.
    """

    cns: int
    groups: int
    codons: int
    fan_in: int | None = None


@dataclass(frozen=True)
class Plan:
    """The schedule's `decay` is for a ridge penalty of 1, until the taps show the right one.

    With learned wiring, each group of taps chooses among this many `candidates`; otherwise it is 0.
    On pictures, a codon's first taps lie in a patch of `patch_pixels`.
    """

    levels: tuple[LevelPlan, ...]
    order: int
    bits: int
    augment: float
    schedule: Schedule
    candidates: int
    patch_pixels: int


@dataclass(frozen=True)
class Problem:
    """What the defaults depend on. `strokes` marks pictures of ink on paper."""

    rows: int
    inputs: int
    outputs: int
    pictures: bool
    strokes: bool


def make_plan(recipe: Recipe, problem: Problem, size: Size | None = None) -> Plan:
    """Fill in what the recipe leaves open, and refuse a job that is past the limits.

    A budget gives the `size`.
    """
    if not problem.pictures:
        recipe.refuse("to data that is not pictures; `image` gives rows a shape", "augment")
    hidden, large = recipe.hidden_levels, problem.rows >= LARGE_DATA
    local = bool(hidden or recipe.fan_in or recipe.select)
    share = recipe.share or _default_share(recipe, problem)
    usual_fan_in = _FAN_IN if share == 1 else _SHARED_FAN_IN
    fan_in = recipe.fan_in or min(problem.inputs, max(usual_fan_in, recipe.order or 0))
    # On small pictures, a longer and more warped training makes up for fewer different codons.
    is_lean = share > 1 and problem.pictures and not large
    if fan_in > problem.inputs:
        raise InputError(
            f"`fan_in` is {fan_in:,}, more than the {counted(problem.inputs, 'input bit')}"
        )
    order = recipe.order or min(fan_in, 4 if hidden else 6)
    if size:
        codons = size.tables
    elif recipe.luts:
        codons = recipe.luts // problem.outputs
        if not codons:
            raise InputError(f"`luts` is {recipe.luts}, fewer than the {problem.outputs} classes")
    elif hidden:
        codons = recipe.output_codons or max(16, hidden[-1] // order if is_lean else hidden[-1])
    else:
        codons = recipe.codons or (-(-3 * fan_in // order) if local else 256)
    learned = recipe.wiring == "learned" if recipe.wiring else _learns_wiring(recipe, codons, local)
    # Pruning pays where there are rows enough to tell good codons from lucky ones.
    pruned = large and not hidden and not learned and recipe.method == "gradient"
    pruned &= recipe.wiring != "random"
    prune = recipe.prune or (1 if not pruned else 5 if problem.pictures or recipe.luts else 2)
    levels: list[LevelPlan] = []
    for cns, below in zip(hidden, (problem.inputs, *hidden), strict=False):
        field = min(fan_in, below) if levels else fan_in
        levels.append(LevelPlan(cns, cns // share, recipe.codons or -(-field // order), field))
    own_fields = local and not hidden
    levels.append(
        LevelPlan(
            cns=problem.outputs,
            groups=problem.outputs if own_fields or recipe.single_luts else 1,
            codons=round(codons * prune),
            fan_in=fan_in if own_fields else None,
        )
    )
    candidates = 0
    if learned:
        schedule = replace(_rewiring(recipe, problem, codons), inputs=size.inputs if size else None)
        taps = levels[0].groups * levels[0].codons * order
        candidates = min(_CANDIDATES, max(_LEAST_CANDIDATES, _SCORES // taps))
        WIRING_SCORES.check(taps * min(problem.inputs, max(candidates, levels[0].codons * order)))
    else:
        schedule = _schedule(recipe, problem, codons, prune > 1, is_lean)
    TRAINED_ENTRIES.check(sum(level.cns * level.codons for level in levels) << order)
    BATCH_LOOKUPS.check(sum(level.groups * level.codons for level in levels) * schedule.batch)
    if hidden:
        # The gradient to hidden CNs weighs every entry of the class CNs for every vector.
        BATCH_LOOKUPS.check(levels[-1].codons * schedule.batch << order, "`order` with `hidden`")
    augment = recipe.augment
    if augment is None:
        augment = 0.6 if is_lean else _augmentation(recipe, problem, codons)
    bits = 1 if recipe.single_luts else recipe.bits or _BITS
    # Taps that no pruning picks tell more if there is room between them.
    wider = max(1, order / 6) ** 2 if recipe.wiring == "random" else 1
    patch = round(_PATCH_PIXELS * wider)
    return Plan(tuple(levels), order, bits, augment, schedule, candidates, patch)


def _learns_wiring(recipe: Recipe, codons: int, local: bool) -> bool:
    """Many codons cover the data as they are drawn, but each of a few must be well wired."""
    if recipe.single_luts:
        return (recipe.luts or 0) <= _FEW_LUTS
    return codons <= _FEW_CODONS and not local and recipe.method == "gradient"


def _augmentation(recipe: Recipe, problem: Problem, codons: int) -> float:
    if not (problem.strokes and problem.rows >= LARGE_DATA):
        return 0.4 * problem.pictures
    # A small network has no room for what strong warps would teach it.
    return min(1.0, 0.08 * codons**0.5) if recipe.single_luts else 1.0


def _default_share(recipe: Recipe, problem: Problem) -> int:
    """Sharing is free for one hidden level with nearest fields on pictures."""
    hidden = recipe.hidden_levels
    if len(hidden) != 1 or recipe.select or not problem.pictures:
        return 1
    covering = math.ceil(_LEAST_COVER * problem.inputs / (recipe.fan_in or _SHARED_FAN_IN))
    return largest_share(hidden, min(USUAL_SHARE, hidden[0] // max(_LEAST_FIELDS, covering)))


def check_size(recipe: Recipe) -> None:
    """Refuse, before any data is read, a recipe that is past the limits whatever the data."""
    least = Problem(rows=1, inputs=recipe.fan_in or 1, outputs=2, pictures=True, strokes=False)
    with naming("even for the smallest data"):
        make_plan(recipe, least)


def _schedule(
    recipe: Recipe, problem: Problem, codons: int, pruned: bool, is_lean: bool
) -> Schedule:
    large = problem.rows >= LARGE_DATA
    batch = min(problem.rows, 256 if large else 128)
    per_epoch = problem.rows / batch
    if recipe.epochs:
        steps = recipe.epochs * per_epoch
    elif large:
        epochs = 120 if recipe.luts else 60 if problem.pictures and pruned else 40
        longest = _LONGEST_EPOCH if problem.pictures else _LONGEST_EPOCH_OF_TABLES
        steps = epochs * min(per_epoch, longest)
    elif is_lean:
        steps = min(3000, 280 * per_epoch)
    else:
        steps = min(1500, (100 if recipe.hidden_levels else 150) * per_epoch)
    decay = 0.0
    if recipe.luts:
        rate, gain, dropout, noise = 0.03, 2.5, 0.02, 0.0
    elif recipe.hidden_levels:
        rate, gain, dropout, noise = (0.01, 4.0, 0.1, 0.1) if large else (0.03, 3.0, 0.3, 0.4)
    elif problem.pictures and large:
        rate, gain, dropout, noise = 0.03, 2.5 if pruned else 8.0, 0.1, 0.0
    elif problem.pictures:
        rate, gain, dropout, noise = 0.03, 8.0, 0.4, 0.0
    else:
        rate, gain, dropout, noise = (0.015, 4.0, 0.5, 0.0) if large else (0.03, 2.0, 0.4, 0.0)
        decay = _decay(recipe, problem)
    # A CN of few codons has none to spare.
    dropout *= min(1, codons / 64)
    return Schedule(math.ceil(steps), batch, rate, gain, dropout, noise, codons, decay)


def _decay(recipe: Recipe, problem: Problem) -> float:
    """Narrow entries have no step near 0 to decay to."""
    is_wide = not recipe.single_luts and (recipe.bits or _BITS) > 2
    return _DECAY / problem.rows if is_wide and not problem.pictures else 0.0


def _rewiring(recipe: Recipe, problem: Problem, codons: int) -> Schedule:
    """The schedule for learned wiring. Its batches are large, since few of their rows teach."""
    large = problem.rows >= LARGE_DATA
    if recipe.epochs:
        rows = recipe.epochs * problem.rows
    elif large and problem.pictures:
        rows = (50 if recipe.augment == 0 else 160) * min(problem.rows, 1 << 16)
    else:
        rows = 1_500_000 if large else min(300_000, 200 * problem.rows)
    batch = min(problem.rows, 1024, max(128, rows // 600))
    usual = Schedule(
        steps=math.ceil(rows / batch),
        batch=batch,
        rate=0.06,
        gain=2.5,
        dropout=0.0 if problem.pictures and large else min(0.25, max(0.1, codons / 100)),
        noise=0.0,
        codons=codons,
        decay=_decay(recipe, problem),
        focus=128,
        margin=1.0,
        real=0.6,
    )
    if not recipe.single_luts:
        return usual
    # With more tables, a class can afford to win by more.
    plenty = max(1, codons / 34)
    gain, margin = 1.7 * plenty**0.18, min(3, plenty**0.45)
    return replace(usual, rate=0.12, gain=gain, focus=48, margin=margin, real=0.75, steepness=5.0)
