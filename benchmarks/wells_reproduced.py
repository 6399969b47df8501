"""Wells reproduced

`codonmesh reproduce wells` adapts 100 graphs in the zones of B and C: 3 to 6 inputs, 6 to 12
strongly connected neurons, density 0.5, and weights and three patterns uniform on 0.5 to 1.5. A
claim holds if it is true of 90% of them. The paper's findings are stability (1), the capacity index
(2), fewer pathways (3), the time course (4) and dynamic links (5).
"""

from benchmarks.page import table
from codonmesh.flow.papers.wells import RULES, reproduce


def figures():
    rows = [
        [claim.finding, claim.wording]
        + [f"{claim.fractions[rule]:.0%}, {claim.verdicts[rule]}" for rule in RULES]
        for claim in reproduce().claims
    ]
    yield table(" | ".join(["Finding", "Claim", *(f"`{rule}` rule" for rule in RULES)]), rows)
