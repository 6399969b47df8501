"""What a user is told of a split: how it was made, what was left out, and what it cannot show."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from codonmesh.model.data.leaks import Leak
from codonmesh.model.data.scores import Scores
from codonmesh.model.support.words import counted, listed

# With fewer groups or stretches than this, their variance says little.
_FEW_UNITS = 8
_NOTABLE_MARGIN = 0.02
_LISTED_COLUMNS = 3


@dataclass(frozen=True)
class SplitNotes:
    """The `kind` of split: "random", "blocks", "groups" `by` some columns, or "given".

    `unused` rows were too near to held ones to be trained on. `recorded_once` are the classes that
    could not be tested on another recording. `leaks` says why columns were left out, and each of
    the `telling` columns gives the label alone. `shared` counts, by the column that names the
    groups, the scored rows whose group was also trained on.
    """

    kind: str
    by: Sequence[str]
    unused: int
    recorded_once: Sequence[str]
    leaks: Mapping[str, str]
    telling: Sequence[str]
    shared: Mapping[str, int]

    def summary(self) -> dict[str, Any]:
        return {
            "split": self.kind,
            "grouped_by": list(self.by),
            "rows_in_gaps": self.unused,
            "recorded_once": list(self.recorded_once),
            "left_out": {title: str(leak) for title, leak in self.leaks.items()},
            "gives_label_alone": list(self.telling),
            "test_rows_of_trained_groups": dict(self.shared),
        }

    def facts(self, scores: Scores | None = None) -> dict[str, str]:
        """The lines to print beside the `scores` that the split gave."""
        facts = {"Split": self._how()}
        if self.recorded_once:
            several = len(self.recorded_once) > 1
            facts["Caution"] = (
                f"{listed(self.recorded_once)} {'were each' if several else 'was'} recorded only "
                "once, as far as the data shows, so no split can prove much: the network may know "
                "the recording and not the class. Record again for --test, or name the recordings "
                "with --group"
            )
        elif scores and scores.units:
            units = counted(scores.units, *(("group",) if self.by else ("stretch", "stretches")))
            if scores.units < _FEW_UNITS:
                facts["Caution"] = (
                    f"the rows scored are only {units}, so others may score very differently"
                )
            elif scores.margin > _NOTABLE_MARGIN:
                facts["Uncertainty"] = (
                    f"±{100 * scores.margin:.0f} points, from how much the {units} scored differ"
                )
        if self.shared:
            name = max(self.shared, key=self.shared.__getitem__)
            facts["Same groups"] = (
                f"training saw the {listed([name])} of {counted(self.shared[name], 'test row')}, "
                "so a new one may score far lower"
            )
        if self.telling:
            verb = "each give" if len(self.telling) > 1 else "gives"
            facts["One column"] = (
                f"{listed(self.telling)} {verb} the label alone; "
                "--ignore any that new rows will not have, or --group by one that names people, "
                "machines or recordings"
            )
        return facts

    def left_out(self, skipped: Sequence[str]) -> str:
        """The `skipped` columns, each with any reason, and how to keep one."""
        leaks = list(self.leaks.items())
        parts = [f"{listed([title])}, which {leak}" for title, leak in leaks[:_LISTED_COLUMNS]]
        if others := [each for each in skipped if each not in dict(leaks[:_LISTED_COLUMNS])]:
            parts.append(listed(others, 20))
        if leaks:
            doubtful = next((title for title, leak in leaks if leak == Leak.SORTED), None)
            column = "COLUMN" if doubtful is None else shlex.quote(doubtful.removeprefix("column "))
            parts.append(f"--keep {column} learns from {'it' if doubtful else 'one'} all the same")
        return "; ".join(parts)

    def _how(self) -> str:
        unused = f"; {counted(self.unused, 'row')} near them not used" * bool(self.unused)
        return {
            "random": "random rows of each class",
            "blocks": f"whole stretches of each class, as for a log in time order{unused}",
            "groups": f"whole groups of rows, told apart by {listed(self.by)}{unused}",
            "given": "the test data that was given",
        }[self.kind]
