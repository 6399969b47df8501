"""The mesh style: a grid of PNs, each of which emulates many CNs."""

from codonmesh.hdl.mesh.element import Element
from codonmesh.hdl.mesh.pn import PN
from codonmesh.hdl.mesh.router import Router
from codonmesh.hdl.mesh.top import Mesh

__all__ = ["PN", "Element", "Mesh", "Router"]
