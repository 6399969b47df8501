"""Rewording the C++ that Yosys writes, where its compile time would grow faster than the design.

The functions that the new text calls are in `cxxrtl_device.cc`.
"""

import re

# A module with more C++ than this is mostly wiring, which takes far longer to optimise than to run.
_LARGEST_OPTIMISED = 200_000
_UNOPTIMISED = """\
#pragma GCC push_options
#pragma GCC optimize("O0")
#pragma clang optimize off
{}
#pragma clang optimize on
#pragma GCC pop_options
"""
# Zeros, or a signal, or a slice of one.
_PART = r"value<(\d+)>\{0u\}|((?:cell_\w+\.)?p_\w+(?:\.curr)?)(?:\.slice<(\d+)(?:,(\d+))?>\(\))?"
_PLAIN_PART = re.sub(r"(?<!\\)\((?!\?)", "(?:", _PART)
_CONCATENATION = re.compile(
    rf"(?<![\w.])(?:{_PLAIN_PART})(?:\.concat\((?:{_PLAIN_PART})\))+\.val\(\)"
)
_LOOKUP = re.compile(
    r"value<\d+>\(\)\.concat\((p_\w+)\) = shr_uu<\d+>\(value<\d+>\{([\w,]+)\}, "
    r"gather<(\d|[12]\d)>\(([^()]+)\)\);"
)


def lighten_mesh(top: str) -> str:
    """Reword the two things in a mesh's top whose compile time grows faster than the mesh."""
    top = re.sub(r"(bb_p_tile::create)\(.*?\);$", r"\1();", top, flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"(?<=p_activity = ).*", lambda found: _gathered(found[0]), top)


def lighten_wiring(design: str) -> str:
    """In CXXRTL every different list of taps is a C++ type of its own. Make each a plain call."""
    lines = (line.partition(" = ") for line in design.splitlines(True))
    text = "".join(
        left + equals + _gathered(right)
        for left, equals, right in lines
        if not left.lstrip().startswith("//")
    )
    modules = re.split(r"^(?=struct |\} // namespace)", _LOOKUP.sub(_look_up, text), flags=re.M)
    return "".join(
        _UNOPTIMISED.format(each) if len(each) > _LARGEST_OPTIMISED else each for each in modules
    )


def _gathered(expression: str) -> str:
    expression = _CONCATENATION.sub(_gather, expression)
    # Slices are lazy. Taking them at once keeps down the types in the concatenations that are left.
    return re.sub(r"\.slice<[\d,]+>\(\)(?=\.concat|\))", r"\g<0>.val()", expression)


def _gather(concatenation: re.Match[str]) -> str:
    known, unknown, parts = 0, [], []
    for zeros, signal, high, low in reversed(re.findall(_PART, concatenation[0])):
        width: int | str
        if zeros or high:
            width = int(zeros or int(high) - int(low or high) + 1)
            known += width
        else:
            unknown.append(width := f"int(decltype({signal})::bits)")
        parts.append(f"{f'{signal}.data' if signal else 'nullptr'}, {low or high or 0}, {width}")
    return f"gather<{' + '.join([str(known), *unknown])}>({', '.join(parts)})"


def _look_up(found: re.Match[str]) -> str:
    entry, chunks, offset_bits, parts = found.groups()
    table = b"".join(int(chunk[:-1], 0).to_bytes(4, "little") for chunk in chunks.split(","))
    text = "".join(f"\\x{byte:02x}" for byte in table)
    target = f"{entry}.data, decltype({entry})::bits"
    return f'look_up({target}, "{text}", {len(table)}, {offset_bits}, {parts});'
