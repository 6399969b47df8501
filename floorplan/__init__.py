"""Chip sizes, placement, routes, clocks and die area, all as plain numbers."""
