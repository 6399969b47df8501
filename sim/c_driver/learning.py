"""What the driver needs to know of a chip that learns, and the state that it saves."""

import zlib
from typing import Any

import numpy as np

from codonmesh.floorplan.design import MeshDesign
from codonmesh.floorplan.placement import HOST
from codonmesh.hdl.common.words import Words, chunks
from codonmesh.hdl.image import addressed, command
from codonmesh.hdl.learning import identity, stored_memories, table_dumps
from codonmesh.hdl.mesh.checksum import checksum
from codonmesh.hdl.mesh.protocol import Opcode, Target, signature
from codonmesh.model.learning.rule import learning_of
from codonmesh.model.network import Network
from codonmesh.sim.driver.lessons import read_back, with_network

# The first word of a saved state: "CMS" and the number of its format.
_FORMAT = 0x434D5301


def learning_facts(design: MeshDesign, image: Words) -> dict[str, Any]:
    chip, dumps = design.chip, table_dumps(design)
    commands = [addressed(chip, Opcode.DUMP, pn, Target.TABLES, lane) for pn, lane, _ in dumps]
    commands.append(addressed(chip, Opcode.DUMP, HOST, Target.LESSONS))
    rows, each = [rows for _, _, rows in dumps], chunks(chip.lane_memories["tables"].width)
    counts, heading = [count * each for count in rows] + [1], _heading(design, image)
    words = {f"{opcode.name}_COMMAND": command(opcode).item() for opcode in Opcode}
    del words["RUN_COMMAND"], words["READ_COMMAND"]
    words["BEGIN_COMMAND"] = command(Opcode.BEGIN, signature(chip)).item()
    words["FIRST_ROW_COMMAND"] = addressed(chip, Opcode.WRITE, HOST, Target.FIRST_ROW).item()
    words["LESSONS_IN_IMAGE"] = learning_of(design.network).lessons & 0xFFFF_FFFF
    words["CHECKSUM_BEFORE_COMMIT"] = checksum(image.data[1:-2, 0], image.last[1:-2])
    return {
        "chip": chip,
        "words": words | {"IDENTITY": identity(design)},
        "dumps": {"commands": commands, "rows": [*rows, 1], "words": counts},
        "heading": heading,
        "state_words": len(heading) + sum(counts) + 1,
        "memories": (memories := stored_memories(chip)),
        "memory_count": sum(1 if memory.in_host else chip.pns for memory in memories),
    }


def saved_state(design: MeshDesign, image: Words, learnt: Network) -> np.ndarray:
    """What the driver saves, once the chip that took this `image` has become `learnt`."""
    dumps = (step.answers.data[:-1, 0] for step in read_back(with_network(design, learnt)))
    words = np.concatenate([_heading(design, image), *dumps]).astype("<u4")
    return np.append(words, np.uint32(zlib.crc32(words.data)))


def _heading(design: MeshDesign, image: Words) -> list[int]:
    return [_FORMAT, signature(design.chip), image.data[-1].item(), identity(design)]
