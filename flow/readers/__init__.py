r"""The formats of users' files. Every kind of table becomes a `Table`, and is read one way.

Text is CSV, TSV or a logger's TOA5, in UTF-8 or UTF-16, and may end in `.gz`, `.bz2` or `.xz`.
Comments (`# `), KEEL's `@` lines, a title, three rows of units, R's row names and repeated headers
are skipped. The layout is judged from the first 1,000 rows. Options take a column's name, or its
number from 1. Durations are days in Excel and seconds in Parquet. Nested JSON gives columns such as
`accel.x`, and a value that libsvm leaves out is 0.

A column is numbers, or dates, if half its cells or most of its distinct values are, and any other
word in it is refused. `true` is 1, and `inf` is above every threshold. Dates become days since
1970-01-01 in UTC; months are in English, and two-digit years are 1969 to 2068. Categories ignore a
final full stop, and capitals unless they are codes of under three letters.

A gap is an empty cell, `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null`, `<null>`, `(null)`, `\N` or `?`,
and among numbers also `none`, `unknown`, `-` or `.`. Among two-letter codes `NA` is a code.

In arrays, rows may also be called `images`, `data` or `features`, and labels, which may be one-hot,
`labels`, `label` or `target`. Keys such as `x_test`, or an HDF5 group `test`, bring test data.
`--label` and `--group` may name any key with a value for each row.

In a folder, `walk/1.png` and `walk.csv` are of the class `walk`, but tables with a label column are
the parts of one table, as are Parquet's partitions. Pictures have one size, and transparent parts
are white. Files are read in the order of their names, with 2 before 10. Hidden files, notes and a
part for validation are skipped. Several recordings for each class are refused.

New data has training's dates, units and gaps. Names match whatever their capitals, spaces, hyphens
and underscores, and only tapped columns are needed. With no header, the layout is training's, with
or without the label and the columns that were left out. If several columns could be the label,
`--label` must say which. An array of 0 and 1 of shape (vectors, inputs) is taken for input bits.
"""
