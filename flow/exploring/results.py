"""Results of slow work, kept in the user's cache folder so that none is ever worked out twice."""

import json
from typing import Any

from codonmesh.sim.simulators.cache import CacheEntry


class CachedResult:
    """The result that follows from these `causes`, which must name all that it depends on."""

    def __init__(self, *causes: str | bytes) -> None:
        self._entry = CacheEntry(*causes, kind="results", suffix=".json")

    def load(self) -> dict[str, Any] | None:
        return json.loads(self._entry.read() or "null")

    def save(self, result: dict[str, Any]) -> None:
        self._entry.write(json.dumps(result).encode())
