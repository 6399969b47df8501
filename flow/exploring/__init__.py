"""Searching among designs: what to try, what to look for, and where the work runs.

The first round tries square meshes up to 128×128, lanes in powers of two, and banks that suit the
groups. Up to eight more try the neighbours of the leaders. Direct wiring's `--latency` is halved
while that helps. Time is in ns if the technology gives a clock rate, and otherwise in clocks.
`capacity` is an estimate for the HC rule at noise 0.1, which better methods exceed.

`--verify` runs 32 vectors at each point, and keeps the results in the cache. From Python, call
anything that starts processes under `if __name__ == "__main__":`, or with `jobs=1`.
"""
