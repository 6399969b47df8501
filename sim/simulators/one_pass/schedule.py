"""A module's clock edge as C++, in which logic runs only if something that it feeds may change.

A store has a guard: a truth without which it would change nothing, such as a register's enable.
Each word is computed under the guards of all the stores that need it. A guard only saves time,
since the stored value is right without it too. So tiles that run side by side can share one test.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from codonmesh.hdl.common.words import chunks
from codonmesh.sim.simulators.one_pass.module import Module
from codonmesh.sim.simulators.one_pass.words import MUX, Word, Words

# The compiler's time grows faster than the length of a function.
_STATEMENTS_PER_FUNCTION = 200
# A test costs about as much as a few operations. These bound what one is used for.
_LEAST_GUARDED, _MOST_GUARDS, _DEEPEST_GUARD = 6, 16, 8
# Guards are numbered. Work is done if any of a set of them holds, or always if the set is empty.
Guards = frozenset[int]
_ALWAYS: Guards = frozenset()


@dataclass(frozen=True, eq=False)
class Statement:
    """`text` with a gap for each of the `operands`. It is the value of a `word`, or else a store.

    A store's `target` is the register that it changes, if any.
    """

    text: str
    operands: Sequence[Word]
    guards: Guards = _ALWAYS
    word: Word | None = None
    target: Word | None = None


@dataclass(frozen=True)
class Code:
    """The bodies of the functions to call, in order, at an `edge` and then to `show` the outputs.

    `places` has where each word is that outlives its function. Some are among the `scratch` words.
    """

    edge: list[str]
    show: list[str]
    places: Mapping[Word, str]
    scratch: int
    guards: int


def schedule(module: Module, before: Mapping[str, Word], shown: Sequence[Word] = ()) -> Code:
    """`before` are variables to set from the state before each edge, and `shown` words after it."""
    showing = list(cone(shown, set()))
    stores, writes, guards = _stores(module)
    stores += [Statement(f"{name} = {{}};", [_own(module.words, w)]) for name, w in before.items()]
    tests = [Statement(f"on[{n}] = any({{}});", [guard]) for n, guard in enumerate(guards)]
    edge = _stores_after_reads(_blocks(module.words, tests, stores + writes, set(showing)))
    # Memories are written after every read, and in the order of their ports.
    last = set(writes)
    edge = [statement for statement in edge if statement not in last] + writes
    parts = [_functions([_computing(word, _ALWAYS) for word in showing]), _functions(edge)]

    runs = [run for part in parts for function in part for run in function]
    home = {s.word: number for number, run in enumerate(runs) for s in run if s.word}
    used = ((word, number) for number, run in enumerate(runs) for s in run for word in s.operands)
    shared = [word for word, number in used if home.get(word, number) != number]
    places: dict[Word, str] = {}
    scratch = 0
    lasting = set(showing)
    for word in dict.fromkeys([*(word for word in shown if word.operands), *shared]):
        places[word] = module.keep(word.mask).text if word in lasting else f"scratch[{scratch}]"
        scratch += word not in lasting
    show, bodies = (["".join(_text(run, places) for run in f) for f in part] for part in parts)
    return Code(bodies, show, places, scratch, len(guards))


def cone(
    roots: Iterable[Word], known: set[Word], within: set[Word] | None = None
) -> Iterator[Word]:
    """What `roots` need that is not yet `known`, each after its operands. It becomes known."""
    stack = [(root, False) for root in roots][::-1]
    while stack:
        word, ready = stack.pop()
        if ready:
            yield word
        elif word.operands and word not in known and (within is None or word in within):
            known.add(word)
            stack += [(word, True), *((operand, False) for operand in word.operands[::-1])]


def _own(words: Words, word: Word) -> Word:
    """A store may be put off until registers have changed, so it reads a copy of a register."""
    return word if word.operands or word.constant else words.make("{}", word, mask=word.mask)


def _guard(words: Words, value: Word, register: Word, depth: int = _DEEPEST_GUARD) -> Word:
    """A truth without which `value` equals the `register`."""
    if value is register:
        return words.zero
    if value.text != MUX or not depth:
        return words.one
    truth, if_so, if_not = value.operands
    if (other := _guard(words, if_not, register, depth - 1)) is not words.one:
        return other if if_so is register else words.either(truth, other)
    if (other := _guard(words, if_so, register, depth - 1)) is not words.one:
        return words.either(words.invert(truth), other)
    return words.one


def _stores(module: Module) -> tuple[list[Statement], list[Statement], list[Word]]:
    """The stores to registers and to memories, and the guards that are worth their tests."""
    words = module.words
    guard_of = {word: _guard(words, value, word) for word, value in module.following.items()}
    values = defaultdict(list)
    for register, guard in guard_of.items():
        values[guard].append(module.following[register])
    numbers: dict[Word, int] = {}
    for guard, stored in values.items():
        work = zip(range(_LEAST_GUARDED), cone(stored, {guard}), strict=False)
        if not guard.constant and len(stored) + len(list(work)) >= _LEAST_GUARDED:
            numbers[guard] = len(numbers)
    stores, writes = [], []
    for register, guard in guard_of.items():
        guards = frozenset([numbers[guard]]) if guard in numbers else _ALWAYS
        value = _own(words, module.following[register])
        stores.append(Statement(f"STORE({register.text}, {{}});", [value], guards, target=register))
    for write in module.writes:
        memory = module.memories[write.memory]
        guards = frozenset([numbers.setdefault(words.nonzero(write.mask), len(numbers))])
        size = memory.depth * chunks(memory.width)
        text = f"put(memories[{write.memory}], {size}, {{}}, {{}}, {{}}), moved = ALL(1);"
        operands = [_own(words, word) for word in (write.index, write.data, write.mask)]
        writes.append(Statement(text, operands, guards))
    return stores, writes, list(numbers)


def _computing(word: Word, guards: Guards) -> Statement:
    return Statement(word.text, word.operands, guards, word)


def _blocks(
    words: Words, tests: list[Statement], stores: list[Statement], known: set[Word]
) -> list[list[Statement]]:
    """Statements by their guards. Each word is computed before it is used."""
    needs: dict[Word, Guards] = {}

    def need(operands: Iterable[Word], guards: Guards) -> None:
        for word in operands:
            earlier = needs.get(word, guards)
            joined = earlier | guards if earlier and guards else _ALWAYS
            needs[word] = joined if len(joined) <= _MOST_GUARDS else _ALWAYS

    ends: dict[Guards, list[Statement]] = defaultdict(list)
    for statement in (*tests, *stores):
        need(statement.operands, statement.guards)
        ends[statement.guards].append(statement)
    for word in reversed(words.made.values()):
        if word in needs:
            need(word.operands, needs[word])
    members: dict[Guards, dict[Word, None]] = defaultdict(dict)
    for word, guards in needs.items():
        members[guards][word] = None

    # An operand has all the guards of its user, so larger sets come first.
    blocks = []
    for guards in sorted(members | ends, key=lambda guards: (bool(guards), -len(guards))):
        within, block = set(members[guards]), []
        for end in ends[guards]:
            block += [*(_computing(w, guards) for w in cone(end.operands, known, within)), end]
        block += [_computing(word, guards) for word in cone(members[guards], known, within)]
        blocks += [block] * bool(block)
    last = [block for block in blocks if len(block[0].guards) == 1]
    return blocks[: len(blocks) - len(last)] + _readers_first(last)


def _readers_first(blocks: list[list[Statement]]) -> list[list[Statement]]:
    """If it can, a block comes after those that read its registers, and so stores at once."""
    writer = {s.target: n for n, block in enumerate(blocks) for s in block if s.target}
    reads = [
        Counter(writer[w] for s in block for w in s.operands if writer.get(w, n) != n)
        for n, block in enumerate(blocks)
    ]
    waiting = dict.fromkeys(range(len(blocks)), 0)
    for read in reads:
        for number, count in read.items():
            waiting[number] += count
    order = []
    while waiting:
        free = [number for number, count in waiting.items() if not count]
        for number in free or [min(waiting, key=waiting.__getitem__)]:
            del waiting[number]
            order.append(blocks[number])
            for other in reads[number].keys() & waiting.keys():
                waiting[other] -= reads[number][other]
    return order


def _stores_after_reads(blocks: list[list[Statement]]) -> list[Statement]:
    """Put off each store to a register until all have read it."""
    last_read = {
        word: (number, index)
        for number, block in enumerate(blocks)
        for index, statement in enumerate(block)
        for word in statement.operands
    }
    late: dict[int, list[Statement]] = defaultdict(list)
    statements = []
    for number, block in enumerate(blocks):
        for index, statement in enumerate(block):
            target = statement.target
            if target and last_read.get(target, (0, 0)) > (number, index):
                late[last_read[target][0]].append(statement)
            else:
                statements.append(statement)
        statements += late[number]
    return statements


def _functions(statements: list[Statement]) -> list[list[list[Statement]]]:
    """For each function, its runs of statements that have the same guards."""
    starts = range(0, len(statements), _STATEMENTS_PER_FUNCTION)
    pieces = (statements[start : start + _STATEMENTS_PER_FUNCTION] for start in starts)
    return [[list(run) for _, run in groupby(piece, lambda s: s.guards)] for piece in pieces]


def _text(run: list[Statement], places: Mapping[Word, str]) -> str:
    names: dict[Word, str] = {}
    lines = []
    for statement in run:
        operands = (names.get(word) or places.get(word, word.text) for word in statement.operands)
        line = statement.text.format(*operands)
        if word := statement.word:
            names[word] = f"v{len(names)}"
            place = f"{places[word]} = " if word in places else ""
            line = f"word {names[word]} = {place}{line};"
        lines.append(f"  {line}\n")
    test = " | ".join(f"on[{number}]" for number in sorted(run[0].guards))
    return f"if ({test or 'true'}) {{\n{''.join(lines)}}}\n"
