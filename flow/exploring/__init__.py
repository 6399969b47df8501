"""Searching among designs: what to try, what to look for, and where the work runs."""
