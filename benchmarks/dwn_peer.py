"""The part of imported_dwn.py that needs PyTorch and dwn2rtl, and so runs in their environment.

Usage: PYTHON benchmarks/dwn_peer.py CHECKPOINT FOLDER
"""

import sys
from pathlib import Path

import dwn2rtl
import numpy as np
import torch

if __name__ == "__main__":
    path, folder = map(Path, sys.argv[1:])
    # Given a path, dwn2rtl would let the file run any code. This reads only tensors and values.
    with torch.serialization.safe_globals([torch.torch_version.TorchVersion]):
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    dwn2rtl.build(checkpoint, folder / "rtl")
    np.savez(folder / "state.npz", **checkpoint["state_dict"])
    thresholds = checkpoint["thermometer"]["thresholds"]
    np.savez(folder / "ends.npz", thresholds=thresholds, classes=checkpoint["classes"])
