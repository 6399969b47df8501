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
# An inverted bit, or zeros, or a signal, or a slice of one.
_PART = (
    r"not_u<1>\((p_\w+(?:\.curr)?)\.slice<(\d+)>\(\)\.val\(\)\)"
    r"|value<(\d+)>\{0u\}|(p_\w+(?:\.curr)?)(?:\.slice<(\d+)(?:,(\d+))?>\(\))?"
)
_PLAIN_PART = re.sub(r"(?<!\\)\((?!\?)", "(?:", _PART)
_CONCATENATION = re.compile(
    rf"(?<![\w.])(?:{_PLAIN_PART})(?:\.concat\((?:{_PLAIN_PART})\))+\.val\(\)"
)
# Up to 32 bits of a constant table, at an offset that is gathered. Its leading zeros are dropped.
_LOOKUP = re.compile(
    r"shiftx_u[us]<([12]?\d|3[012])>\(value<\d+>\{([\w,]+)\}, "
    r"gather<(?:[12]?\d|3[012])>\(([^()-]+?)(?:, nullptr, 0, \d+)?\)\)"
)
_RUN_OF_LOOKUPS = re.compile(rf"(?:\.concat\({_LOOKUP.pattern}\))+|{_LOOKUP.pattern}")


def lighten_wiring(design: str) -> str:
    """In CXXRTL every different list of taps is a C++ type of its own. Make each a plain call."""
    return "".join(map(_lighten_module, re.split(r"(?m)^(?=struct |\} // namespace)", design)))


def _lighten_module(module: str) -> str:
    widths = _widths(module)
    lines = (line.partition(" = ") for line in module.splitlines(True))
    text = "".join(
        left + equals + _RUN_OF_LOOKUPS.sub(_look_up, _gathered(right, widths))
        for left, equals, right in lines
        if not left.lstrip().startswith("//")
    )
    return _UNOPTIMISED.format(text) if len(text) > _LARGEST_OPTIMISED else text


def _widths(module: str) -> dict[str, int]:
    """The width of each signal that a module declares."""
    declared = re.findall(r"\b(?:value|wire)<(\d+)> (p_\w+)", module)
    return {name: int(width) for width, name in declared}


def _gathered(expression: str, widths: dict[str, int]) -> str:
    def gather(concatenation: re.Match[str]) -> str:
        total, parts = 0, []
        for inverted, bit, zeros, signal, high, low in re.findall(_PART, concatenation[0])[::-1]:
            if inverted:
                total += 1
                parts.append(f"{inverted}.data, {bit}, -1")
                continue
            if high:
                width = int(high) - int(low or high) + 1
            else:
                width = int(zeros or widths[signal.removesuffix(".curr")])
            total += width
            parts.append(
                f"{f'{signal}.data' if signal else 'nullptr'}, {low or high or 0}, {width}"
            )
        return f"gather<{total}>({', '.join(parts)})"

    expression = _CONCATENATION.sub(gather, expression)
    # Slices are lazy. Taking them at once keeps down the types in the concatenations that are left.
    return re.sub(r"\.slice<[\d,]+>\(\)(?=\.concat|\))", r"\g<0>.val()", expression)


def _look_up(run: re.Match[str]) -> str:
    """One call for some lookups side by side. Their tables and taps become data."""
    signals, words, total = {"nullptr": 0}, [], 0
    for size, chunks, offset in reversed(_LOOKUP.findall(run[0])):
        table, parts = [int(chunk[:-1], 0) for chunk in chunks.split(",")], offset.split(", ")
        width = int(size)
        words += [width, len(parts) // 3, len(table), *table]
        for signal, low, bits in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            words += [signals.setdefault(signal, len(signals)), int(low), int(bits)]
        total += width
    text = "".join(f"\\x{word:x}" for word in words)
    call = f'look_up<{total}>(U"{text}", {{{", ".join(signals)}}})'
    return f".concat({call})" if run[0].startswith(".") else call
