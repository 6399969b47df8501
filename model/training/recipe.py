"""What the user asks of a classifier. Whatever is left as None is chosen from the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from codonmesh.model.data.pictures import pixel_columns
from codonmesh.model.encoding.formats import Features, as_features
from codonmesh.model.errors import InputError
from codonmesh.model.select import METHODS as SELECTIONS
from codonmesh.model.shape import BITS
from codonmesh.model.sharing import check_share
from codonmesh.model.support import limits
from codonmesh.model.training.weights import ClassWeight, check_class_weight

METHODS = ("gradient", "hc")
WIRINGS = ("learned", "fixed", "random")
Selection = str | Callable[..., np.ndarray]

# Synthesis takes about half a MiB for each LUT.
LUT_BUDGET = limits.Limit("the budget of LUTs", 10_000)
_CODONS = limits.Limit("the number of codons", 1 << 20)
_COUNTS = {
    "codons": _CODONS,
    "output_codons": _CODONS,
    "share": limits.Limit("the number of CNs that share taps", limits.CNS.most),
    "order": limits.ORDER,
    "bits": BITS,
    "fan_in": limits.Limit("the fan-in", limits.INPUTS.most),
    "luts": limits.Limit("the number of LUTs", 1 << 19),
    "lut_budget": LUT_BUDGET,
    "thresholds": limits.Limit("the number of thresholds", 255),
    "epochs": limits.Limit("the number of epochs", 100_000),
    "seed": limits.Limit("the seed", (1 << 64) - 1, least=0),
}
_RANGES = {"augment": (0, 4), "prune": (1, 64)}


@dataclass(frozen=True)
class Recipe:
    """The options of `codonmesh train` for a classifier; `codonmesh.train` describes each.

    `hidden` is the CNs of a hidden level, or of several. `codons` is per CN, and with hidden levels
    it is theirs, while the class CNs have `output_codons`. Each run of `share` hidden CNs
    has one field and one set of taps. `select` may be a function with the arguments
    of `select_fields` that follow its method.
    """

    method: str = "gradient"
    codons: int | None = None
    order: int | None = None
    bits: int | None = None
    hidden: int | Sequence[int] = 0
    output_codons: int | None = None
    fan_in: int | None = None
    select: Selection | None = None
    luts: int | None = None
    thresholds: int | None = None
    image: Sequence[int] | None = None
    augment: float | None = None
    prune: float | None = None
    epochs: int | None = None
    seed: int = 0
    class_weight: ClassWeight | None = None
    share: int | None = None
    wiring: str | None = None
    lut_budget: int | None = None
    features: Features | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(
                f"`method` must be gradient or hc for a classifier, not {self.method!r}"
            )
        if not (self.select is None or callable(self.select) or self.select in SELECTIONS):
            raise InputError(f"`select` must be {', '.join(SELECTIONS)}, not {self.select!r}")
        if self.wiring not in (None, *WIRINGS):
            raise InputError(f"`wiring` must be learned, fixed or random, not {self.wiring!r}")
        check_class_weight(self.class_weight)
        for name, limit in _COUNTS.items():
            if (value := getattr(self, name)) is not None:
                vars(self)[name] = limit.whole(value, f"`{name}`")
        if self.features is not None:
            vars(self)["features"] = as_features(self.features)
        limits.LEVELS.check(len(self.hidden_levels) + 1, "`hidden`")
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (
                isinstance(value, Real) and least <= float(value) <= most
            ):
                raise InputError(f"`{name}` must be {least} to {most}, not {value!r}")
        if self.image is not None:
            sides = limits.as_list(self.image, "`image`")
            vars(self)["image"] = image = tuple(limits.whole_number(n, "`image`") for n in sides)
            if image:
                pixel_columns(image)
        if self.method == "hc":
            self.refuse('to `method="hc"`', "hidden", "luts", "augment", "prune", "epochs")
            self.refuse('to `method="hc"`', "lut_budget")
        if self.single_luts:
            when = "with `luts`" if self.luts else "with `lut_budget`"
            self.refuse(when, "hidden", "codons", "bits", "fan_in", "select")
        if self.lut_budget:
            self.refuse("with `lut_budget`", "luts")
        if self.wiring == "learned":
            self.refuse('with `wiring="learned"`', "hidden", "fan_in", "select")
            if self.method == "hc":
                raise InputError('`wiring="learned"` does not apply to `method="hc"`')
        elif self.wiring:
            unsuited = ("select", "prune") * (self.wiring == "random")
            self.refuse(f'with `wiring="{self.wiring}"`', "lut_budget", *unsuited)
        if not self.hidden_levels:
            self.refuse("without `hidden`", "output_codons", "share")
        elif self.share:
            check_share(self.share, self.hidden_levels)
        if self.fan_in and self.order and self.order > self.fan_in:
            raise InputError(f"`order` is {self.order}, more than the fan-in of {self.fan_in}")

    @property
    def single_luts(self) -> bool:
        """Whether each codon is a CN of its own with a 1-bit table."""
        return bool(self.luts or self.lut_budget)

    @property
    def hidden_levels(self) -> tuple[int, ...]:
        """The CNs of each hidden level."""
        sizes = tuple(np.ravel(np.array(self.hidden, object)))
        if sizes in ((0,), (None,)):
            return ()
        return tuple(limits.CNS.whole(cns, "`hidden`") for cns in sizes)

    def refuse(self, when: str, *names: str) -> None:
        """Refuse any of these options that was given."""
        for name in names:
            if self.hidden_levels if name == "hidden" else getattr(self, name):
                raise InputError(f"`{name}` does not apply {when}")
