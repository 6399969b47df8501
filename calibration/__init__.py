"""Fits the weights and figures that ship in `floorplan/cost` to real tools and libraries."""
