"""Training classifiers: a recipe, first taps, gradient descent, and the network that results.

On pictures a codon taps one patch of 45 pixels. On tables, 64 small trees are grown first, and
their tests become the input bits. Adam then minimises a softmax's cross-entropy, with entries
within ±1 and some lookups dropped. On tables, entries decay as much as the labels are noisy. Over
the first 40% of the steps, `--prune` drops the codons that matter least. For the second half, the
forward pass uses the rounded entries. `plan.py` has the rates and the number of epochs.

With learned wiring, each tap reads the best of about 1,024 candidate bits. It is the default with
`--lut-budget`, with up to 16,384 `--luts` and with up to 16 `--codons`, since it gains little
beyond. On noisy tables `--wiring fixed --prune 32` may do better. Hidden levels keep their taps. By
default they share them only if there is one, on pictures, without `--select`.

For a budget, training starts from an estimate, with a third of the LUTs for any comparators. The
network drops its least useful tables and inputs until synthesis finds that it fits. If that costs
over 1.5 points, or leaves 12% unused, training starts again, at most twice. Every class has as many
tables, so `--luts` is rounded down, and a few LUTs of a budget may be left over.
"""
