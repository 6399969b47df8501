"""What is known of a user's data: its kind, its scale, its copies, and how well it is predicted.

Rows of two or three axes are pictures if both sides are at least 4, one is at most twice the other
(6 times, from 24 up), and neighbouring values are about as alike down as across.

Neighbouring rows are alike if a column of at least 10 values has a rank correlation of 0.75 from
row to row within a class; or if most columns have 0.25 and random folds flatter a nearest neighbour
by 5 points; or if 70% of rows have their most similar row within 5% of their class. A stretch ends
where the label changes or a clock pauses. Rows near the held stretches, up to 2% of the file on
each side, are not used. A shuffled log is put back in the order of its clock.

Copies are rows that are equal, dates aside, or far closer than any others, unless the columns allow
so few rows that repeats are expected. Copies of training rows in `--test` are not scored.

These columns are left out: counters and clocks, though not a short cycle such as the hour; 10 or
more values that rise or fall through the file; words or counts that nearly all differ; codes of
groups, which fill stretches, have alike rows or have a name such as `patient_id`; and the label
again, one to one or one-hot. A column that `--ignore` names still serves to find groups.

A new column is on another scale if the median size of its values is 5 times off training's and
outside its range. That takes one column of 8 values, or with fewer rows three quarters of them.
"""
