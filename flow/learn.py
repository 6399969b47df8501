"""Teaching a network a user's rows one at a time, in the model or in an export's Verilog."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from codonmesh.flow.data import Data, has_test_part, load_inputs, load_patterns
from codonmesh.flow.learned import Learned
from codonmesh.flow.readers.keywords import ReadKeywords
from codonmesh.model.data.inputs import Inputs
from codonmesh.model.data.scores import Scores
from codonmesh.model.data.seen import has_seen, taught_hashes
from codonmesh.model.errors import InputError
from codonmesh.model.evaluate import Result, evaluate
from codonmesh.model.files import PathLike
from codonmesh.model.learning.defaults import ready_to_learn
from codonmesh.model.learning.lessons import Lessons
from codonmesh.model.learning.rate import rate_for
from codonmesh.model.learning.rule import learning_of, teach
from codonmesh.model.metadata import metadata_of, to_extras
from codonmesh.model.netfile import check_network_path, save_network
from codonmesh.model.network import Network
from codonmesh.model.noise import check_noise
from codonmesh.model.recall import Recall, measure_recall
from codonmesh.model.sources import Source, network_of
from codonmesh.model.support.arguments import checked_arguments
from codonmesh.model.support.limits import Limit

PASSES = Limit("the number of passes", 100_000)
RTL_BITS = Limit("the number of lessons times their input bits", 1 << 30)


@checked_arguments
def learn(
    network: Source,
    data: Data,
    output: PathLike | None = None,
    *,
    bits: int | None = None,
    margin: int | None = None,
    move_one_in: int | None = None,
    seed: int | None = None,
    passes: int = 1,
    blank: bool = False,
    interleave: bool | None = None,
    targets: PathLike | ArrayLike | None = None,
    noise: float = 0.0,
    test: Data | None = None,
    rtl: PathLike | None = None,
    simulator: str | None = None,
    watch: PathLike | None = None,
    **reading: Unpack[ReadKeywords],
) -> Learned:
    """Teach a network's last level the rows in their order, by the rule that a chip learns by.

    A setting that is left out is the network's own, or else is chosen from its tables and the rows.

    Parameters
    ----------
    network
        A `Network`, the path of its file, or a `Shape`.
    data
        Labelled rows in any form that `train` takes, or a memory's patterns.
    output
        The network file to write.
    bits
        The signed width at which entries saturate. Default: 8, or one more than they have.
    margin
        A lesson moves entries unless the right answer leads by more. With `bits` too, the tables
        are never rescaled.
    move_one_in
        Each codon moves in one lesson of so many.
    seed
        Chooses those lessons, and any noise.
    passes
        Times to go through the rows.
    blank
        Start from zero tables and biases in the last level.
    interleave
        Spread each class's rows evenly among the others'. By default that is done only to rows
        that come class by class, and not if `bits` and `margin` are both given.
    targets
        In place of labels: the bits (rows, outputs) that each row should give, or a `.npy` of them.
    noise
        The fraction of each row's input bits to flip, anew in each pass.
    test
        Labelled rows to score on, or patterns to probe. Default: any test part of `data`.
    rtl
        The folder of an export with `learning`. Its Verilog learns and answers the test rows, and
        its tables are read back. If anything differs from the model, no file is written.
    simulator
        With `rtl`: "builtin" (the default), "verilator" or "icarus".
    watch
        With `rtl`: an `.html` file for a page that plays the lessons back. They run twice.
    """
    passes = PASSES.whole(passes, "`passes`")
    check_noise(noise)
    if output is not None:
        check_network_path(output)
    if test is not None and targets is not None:
        raise InputError("`test` does not apply with `targets`")
    for name, value in (("simulator", simulator), ("watch", watch)):
        if value is not None and rtl is None:
            raise InputError(f"`{name}` applies only with `rtl`")
    given = network_of(network)
    network, width = ready_to_learn(given, bits, margin, move_one_in, seed, blank), bits
    if rtl is not None:
        from codonmesh.flow.learn_rtl import entry_bits, save_lessons_page, teach_export
        from codonmesh.flow.player import check_watch_path

        if watch is not None:
            check_watch_path(watch)
            if output is not None and Path(output).resolve() == Path(watch).resolve():
                raise InputError(f"`output` and `watch` are both {watch}")
        widest, is_chosen = entry_bits(Path(rtl)), bits or metadata_of(given).learning
        if not is_chosen and learning_of(network).bits > widest:
            network = ready_to_learn(given, widest, None, move_one_in, seed, blank)
            network, width = ready_to_learn(network, margin=margin), widest
    inputs = load_inputs(data, network, part="train", **reading)
    patterns = None if targets is None else load_patterns(targets, "targets")
    lessons = Lessons.of(inputs, network.levels[-1], patterns)
    if margin is None and move_one_in is None and not blank:
        network = ready_to_learn(given, width, seed=seed, rate=rate_for(given, lessons, width))
    if test is None and targets is None and has_test_part(data):
        test = data
    tests = None if test is None else load_inputs(test, network, **reading)
    if lessons.classes is None:
        network = _holding(network, lessons, blank)
    # Narrower entries may already cost accuracy, which must not be hidden.
    before = _scores(network if blank else replace(network, levels=given.levels), lessons, tests)
    if tests and before is None:
        raise InputError("`test` has no labels to score by")
    class_by_class = lessons.come_class_by_class
    if interleave is None:
        interleave = class_by_class and (bits is None or margin is None)
    if interleave:
        lessons = lessons.interleaved()

    teaching, each_pass = None, partial(lessons.passes, passes, noise, learning_of(network))
    if rtl is not None:
        RTL_BITS.check(passes * lessons.rows.size, "`rtl`")
        stream = np.concatenate(list(each_pass())), np.concatenate([lessons.targets] * passes)
        tested = None if tests is None else tests.bits
        teaching = teach_export(Path(rtl), network, *stream, tested, simulator, watch is not None)
    updates, first = 0, None
    for rows in each_pass():
        taught = teach(network, rows, lessons.targets)
        network, first = taught.network, first or taught.before
        updates += int(taught.updated.sum())
    if teaching and teaching.network:
        network, updates = teaching.network, int(teaching.updated.sum())
    after = _scores(network, lessons, tests, teaching.after if teaching else None)
    if after is None:
        assert first
        after = inputs.task.score(inputs.classes[lessons.classes], inputs.task.answers(first))
    assert after
    seen_before, absent = False, []
    if lessons.classes is not None:
        absent = np.delete(inputs.classes, lessons.classes).tolist()
        earlier = None if blank else metadata_of(given).taught_rows
        hashes = taught_hashes(lessons.rows, earlier)
        network = replace(network, extras=to_extras(network, taught_rows=hashes))
        seen_before = has_seen(network, tests) if tests else not blank and has_seen(given, inputs)
    learned = Learned(
        network,
        passes * len(lessons.rows),
        updates,
        after,
        before,
        seen_before=seen_before,
        class_by_class=class_by_class,
        interleaved=bool(interleave),
        unlabelled=len(inputs) - len(lessons.rows),
        absent_classes=tuple(absent),
    )
    if teaching:
        # An answer may be wrong though every entry is right.
        mismatches, fault = teaching.mismatches or int(bool(teaching.fault)), teaching.fault
        learned = replace(learned, clocks=teaching.clocks, mismatches=mismatches, fault=fault)
    if output is not None and not learned.mismatches:
        save_network(network, output)
    if watch is not None and teaching and teaching.recording:
        # Rows with noise are shown as the bits that the chip was given.
        shown = None if noise or lessons.places is None else inputs.take(lessons.places)
        save_lessons_page(watch, teaching.recording, shown, learned)
    return learned


def _holding(network: Network, lessons: Lessons, blank: bool) -> Network:
    """The network with the lessons' patterns among those that its file says it holds."""
    old = metadata_of(network).memory
    memory = lessons.memory(network.levels[-1], None if blank else old)
    if old:
        memory = replace(memory, noise=old.noise, picture=old.picture)
    return replace(network, extras=to_extras(network, memory=memory))


def _scores(
    network: Network, lessons: Lessons, tests: Inputs | None, answers: Result | None = None
) -> Scores | Recall | None:
    if lessons.classes is not None:
        return None if tests is None else tests.scores(answers or evaluate(network, tests.bits))
    memory = metadata_of(network).memory
    assert memory
    probed = (tests.bits, None) if tests else (memory.patterns, memory.targets)
    return measure_recall(network, *probed, noise=memory.noise)
