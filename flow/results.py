"""Results of slow work, kept in the user's cache folder so that none is ever worked out twice."""

import hashlib
import json
from typing import Any

from codonmesh.model.files import atomic
from codonmesh.sim.simulators.cache import cache_folder


class CachedResult:
    """The result that follows from these `causes`, which must name all that it depends on."""

    def __init__(self, *causes: str | bytes) -> None:
        digest = hashlib.sha256()
        for cause in causes:
            data = cause.encode() if isinstance(cause, str) else cause
            digest.update(hashlib.sha256(data).digest())
        self._path = cache_folder() / "results" / f"{digest.hexdigest()[:32]}.json"

    def load(self) -> dict[str, Any] | None:
        try:
            return json.loads(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, result: dict[str, Any]) -> None:
        with atomic(self._path) as file:
            file.write(json.dumps(result).encode())
