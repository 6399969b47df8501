"""What one cell of a table means: a number, a gap or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from codonmesh.flow.readers.options import DECIMALS
from codonmesh.model.data.reading import MISSING
from codonmesh.model.errors import InputError

# Among words these may be categories. Among numbers they can only be gaps.
_MISSING_NUMBER = MISSING | {
    *("none", "nil", "missing", "unknown", "undefined", "nat", "n.a.", "n.d.", "nd", "-nan"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "*"),
}
_SHORTEST_WORD, _SHORT_WORDS = 3, ("no", "ok", "on", "up")
TRUTHS = {"false": 0.0, "true": 1.0}
_LONGEST_NUMBER = 400
_INFINITE = re.compile(r"([+-]?)(?:inf|infinity|∞)", re.IGNORECASE)


def _grammar(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}'’ ]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_NUMBER = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_PLAIN = {".": str.maketrans("", "", ",'’ "), ",": str.maketrans(",", ".", ".'’ ")}
_NUMBER_WITH_UNIT = re.compile(
    r"(?P<sign>[+-]?)(?P<before>[$€£¥₹]|[A-Z]{3} |) ?(?P<number>[+-]?\d(?:[\d.,'’ ]*\d)?)"
    r"(?P<after> ?[^\d\s.,+_-][^\d\s_]{0,7}(?:(?<=m)[23])?|)"
)


def tidy(cell: str) -> str:
    """The cell without the spaces around it, and with one spelling of each accent."""
    return unicodedata.normalize("NFC", cell.strip().rstrip("\0"))


def name_key(name: str) -> str:
    """What two spellings of a column's name have in common."""
    # numpy.savetxt puts "# " before the header.
    return re.sub(r"^# ?(?=.)|[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def word_key(word: str) -> str:
    """A final full stop does not tell words apart. Capitals do only in codes such as Aa and aa."""
    word = word.removesuffix(".") or word
    if sum(map(str.isalpha, word)) < _SHORTEST_WORD and word.lower() not in _SHORT_WORDS:
        return word
    return unicodedata.normalize("NFKC", word).casefold()


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_missing_number(cell: str) -> bool:
    return cell.strip().lower() in _MISSING_NUMBER


def _normal(cell: str) -> str:
    short = len(cell) <= _LONGEST_NUMBER
    return unicodedata.normalize("NFKC", cell).strip().replace("−", "-") if short else ""


def number(cell: str, decimal: str) -> float | None:
    """The number in a cell whose decimal mark is `decimal`, or None."""
    text = _normal(cell)
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_PLAIN[decimal]))
    infinite = _INFINITE.fullmatch(text)
    return float(infinite[1] + "inf") if infinite else None


def is_number(cell: str) -> bool:
    return any(number(cell, decimal) is not None for decimal in _NUMBER)


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of "-$5" or "5 cm": "-5" and "$#", or "5" and "#cm".

    Any other cell is given back as it is, with no unit.
    """
    parts = _NUMBER_WITH_UNIT.fullmatch(_normal(cell))
    if not (parts and (parts["before"] or parts["after"]) and is_number(parts["number"])):
        return cell, ""
    return parts["sign"] + parts["number"], f"{parts['before']}#{parts['after'].strip()}"


def escape_formula(word: str) -> str:
    """A cell to write, with an apostrophe before text that a spreadsheet would run as a formula."""
    formula = len(word) > 1 and word[0] in "=+-@\t\r" and not _NUMBER["."].fullmatch(word)
    return "'" * formula + word


def decimal_mark(
    cells: Iterable[str], given: str | None, usual: str = "", customary: str = "."
) -> tuple[str, bool]:
    """The decimal mark of these cells, and whether anything showed it.

    Where they leave doubt it is `usual`, that of earlier data, or else the `customary` one.
    """
    if given:
        return DECIMALS[given], True
    proofs, doubt = _decimal_evidence(dict.fromkeys(cells))
    if proofs:
        return proofs.most_common(1)[0][0], True
    if doubt and usual:
        return DECIMALS.get(usual, "."), True
    if doubt and customary not in doubt:
        raise InputError(
            f"{doubt!r} may have a decimal mark or a mark between thousands; "
            'give `decimal="point"` or `decimal="comma"`'
        )
    return customary, bool(doubt)


def _decimal_evidence(cells: Iterable[str]) -> tuple[Counter[str], str | None]:
    """How many cells are numbers under only one decimal mark, and one that the two read apart."""
    proofs: Counter[str] = Counter()
    doubt = None
    for cell in cells:
        if "." in cell or "," in cell:
            digits = split_unit(cell)[0]
            point, comma = number(digits, "."), number(digits, ",")
            if (point is None) != (comma is None):
                proofs["," if point is None else "."] += 1
            elif point != comma and ("$" in cell or "£" in cell) and "," in cell:
                proofs["."] += 1
            elif point != comma:
                doubt = doubt or cell.strip()
    return proofs, doubt
