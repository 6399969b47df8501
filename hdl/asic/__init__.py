"""A design for one technology: its memories from real macros, and the files that a flow needs."""
