import numpy as np
import pytest

from codonmesh.flow.data import load_dataset
from codonmesh.model.errors import InputError

HEADER = ["length", "soil", "weight", "kind"]
ROWS = [
    [
        f"{4 + row * 0.25:g}",
        ("clay", "wet sand")[row % 2],
        f"{900.5 + 30 * row}",
        "ab"[row // 6] * 3,
    ]
    for row in range(12)
]


def table(rows=None, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows or [HEADER, *ROWS])


def edited(row, column, cell):
    rows = [list(each) for each in (HEADER, *ROWS)]
    rows[row][column] = cell
    return table(rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "données 1.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(path, **options)

    return read


def assert_is_the_table(data):
    assert data.values.tolist() == [[4 + r * 0.25, r % 2, 900.5 + 30 * r] for r in range(12)]
    assert data.categories == {1: ["clay", "wet sand"]}
    assert data.labels.tolist() == ["aaa"] * 6 + ["bbb"] * 6


SEMICOLONS = table(separator=";").replace(".", ",")
IN_CM = table([HEADER, *([row[0] + " cm", *row[1:]] for row in ROWS)])
SAVED = {
    "a row of units": table([HEADER, ["cm", "", "g", ""], *ROWS]),
    "a unit in each cell": IN_CM,
    "a currency sign": table([HEADER, *([*r[:2], f'"${float(r[2]):,}"', r[3]] for r in ROWS)]),
    "comments": "# bed 2, row A, hall 3, east\n#by Kew's staff\n" + table(end='\n# a "note\n'),
    "a header as numpy writes it": "# " + table(),
    "R's row names": table([HEADER, *([f'"{n + 1}"', *row] for n, row in enumerate(ROWS))]),
    "R's named rows": table([HEADER, *([f"plot {n}", *row] for n, row in enumerate(ROWS))]),
    "a doubled tab": table(separator="\t").replace("\tclay", "\t\tclay", 2),
    "an id column last": table([[*HEADER, "id"], *([*row, str(n)] for n, row in enumerate(ROWS))]),
    "clean": table(),
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and decimal points": table(separator=";"),
    "thousands points": SEMICOLONS.replace(";1", ";1."),
    "thousands commas": table(separator="\t").replace("\t1", "\t1,"),
    "tabs": table(separator="\t"),
    "bars": table(separator=" | "),
    "byte-order mark": table().encode("utf-8-sig"),
    "UTF-16": table(separator="\t").encode("utf-16"),
    "Windows line ends": table(end="\r\n"),
    "old Mac line ends": table(end="\r"),
    "blank rows": "\n" + table(end="\n,,,\n  \n"),
    "title": "Plants, by soil\n\n" + table(),
    "padded title": "Plants,,,\nDate,2024-05-01,,\n,,,\n" + table(),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "spaces": table(separator="  ,  ", end=" \n"),
    "quotes": table([[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)], ", "),
    "trailing separators": table(end=",\n"),
    "trailing separators below the header": table([HEADER]) + table(ROWS, end=",\n"),
    "row numbers": table([["", *HEADER], *([str(n), *row] for n, row in enumerate(ROWS))]),
    "an id column": table([["Id", *HEADER], *([str(n), *row] for n, row in enumerate(ROWS))]),
    "two files joined": table([HEADER, *ROWS[:5], HEADER, *ROWS[5:]]),
    "capitals": edited(3, 1, "Clay"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    data = read(SAVED[form])
    assert_is_the_table(data)
    assert (data.columns, data.label) == (HEADER[:3], "kind")


@pytest.mark.parametrize(
    "content",
    [table(ROWS), table(ROWS, ";").replace(".", ","), "Plants\n" + table(ROWS)],
    ids=["commas", "semicolons", "title"],
)
def test_with_no_header_the_first_row_is_data(read, content):
    data = read(content)
    assert_is_the_table(data)
    assert not data.columns


def test_a_header_of_counted_columns_is_a_header(read):
    assert len(read("0,1,2,3\n" + "5,6,7,0\n8,9,3,1\n" * 3)) == 6


def test_a_table_of_only_text_finds_its_header_or_its_lack(read):
    body = "red,big,yes\nblue,small,no\n" * 5
    assert (len(read(body)), len(read("colour,size,buy\n" + body))) == (10, 10)
    joined = read(("colour,size,buy\n" + body) * 2)
    assert (len(joined), set(joined.labels)) == (20, {"yes", "no"})


REFUSED = [
    (edited(5, 0, "about 5"), "line 6, column 'length': 'about 5' is not a number"),
    (edited(5, 2, "1_000"), "'1_000' is not a number"),
    (edited(5, 2, "1e999"), "too large"),
    (edited(5, 2, '"3,5"'), "another decimal mark"),
    (table([HEADER, ["cm", *ROWS[0][1:]], *ROWS]), "line 2, column 'length': 'cm'"),
    (IN_CM.replace("5.5 cm", "55 mm"), "line 8.*'55 mm' is not in the unit 'cm'"),
    (table([["oops", *ROWS[0][1:]], *ROWS]), "line 1 may or may not be a header.*'oops'"),
    (table([HEADER, *ROWS[:4], ["1", "clay"], *ROWS[4:]]), "line 6 has 2 cells"),
    (edited(4, 1, "clay,loam"), "line 5 has 5 cells"),
    (table([HEADER[1:], *ROWS]), "line 1 has 3 cells"),
    (edited(4, 3, '"aaa'), "line 5 leaves a quote open"),
    (table([HEADER, *ROWS, ["60", "", "9000", "Total"]]), "line 14 is a row of totals"),
    (edited(0, 2, "length"), "2 columns are named 'length'"),
    (edited(0, 2, ""), "column 3 has no name"),
    ("a;b\n1.234;x\n999;y\n", "'1.234' may have a decimal mark.*`decimal="),
    (edited(1, 1, "tourbière").encode("cp1252"), "not utf-8 text.*`encoding`"),
    ("", "no rows"),
    (table([HEADER]), "no rows below the header"),
    ("kind\na\nb\n", "no column beside the label"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[each[1] for each in REFUSED])
def test_a_doubtful_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"données 1.csv: .*{message}"):
        read(content)


def test_a_stray_word_far_down_is_found(read):
    with pytest.raises(InputError, match="line 30002, column 'a': 'broken'"):
        read("a,b\n" + "1.5,x\n" * 30_000 + "broken,y\n")


def test_numbers_below_a_long_run_of_one_word_are_not_categories(read):
    numbers = "".join(f"{value},y\n" for value in range(500))
    with pytest.raises(InputError, match="line 2, column 'a': 'broken'"):
        read("a,b\n" + "broken,x\n" * 1500 + numbers)


def test_options_settle_each_doubt(read):
    assert read(edited(5, 0, "5more"), text=["length"]).categories[0][-1] == "6.75"
    assert read("a;b\n1.234;x\n999;y\n", decimal="comma").values.tolist() == [[1234], [999]]
    assert read("age,2019,y\n1,2,a\n3,4,b\n", header=True).columns == ["age", "2019"]
    latin = read(edited(1, 1, "tourbière").encode("cp1252"), encoding="cp1252")
    assert "tourbière" in latin.categories[1]
    data = read(table(), label="SOIL", ignore=["1"])
    assert (data.columns, data.label, data.skipped) == (["weight", "kind"], "soil", ["length"])
    with pytest.raises(InputError, match="no column 'colour'; the file has 'length', 'soil'"):
        read(table(), label="colour")


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", "?", "#N/A", "null"])
@pytest.mark.parametrize("column", [0, 1])
def test_missing_values_are_counted(read, mark, column):
    data = read(edited(3, column, mark))
    assert np.argwhere(np.isnan(data.values)).tolist() == [[2, column]]
    assert data.missing == 1


def test_a_few_grades_are_categories(read):
    assert read("doors,y\n" + "2,a\n4,b\n5more,a\n" * 2).categories == {0: ["2", "4", "5more"]}


def test_ranges_are_categories(read):
    ranges = ["0-2"] * 9 + [f"{low}-{low + 2}" for low in range(3, 20, 3)]
    assert len(read("nodes,y\n" + "".join(f"{each},a\n" for each in ranges)).categories[0]) == 7


def test_codes_that_look_like_numbers_keep_their_digits(read):
    data = read("version,y\n1.1,a\n1.10,b\n01,a\n", text=["version"])
    assert data.categories == {0: ["01", "1.1", "1.10"]}


def test_a_file_of_too_many_cells_is_refused_by_its_size(read, tmp_path):
    with (tmp_path / "huge.csv").open("w") as file:
        file.write("1,2,3,4,a\n" * 5000)
        file.truncate(1 << 30)
    with pytest.raises(InputError, match="judging by its size: the number of cells"):
        load_dataset(tmp_path / "huge.csv")


def test_labels_that_are_one_number_are_one_class_and_short_codes_keep_their_case(read):
    data = read("x,gene,y\n1,Aa,1\n2,aa,1.0\n3,AA,2.0\n4,aa,2\n")
    assert data.labels.tolist() == ["1", "1", "2", "2"]
    assert data.categories == {1: ["AA", "Aa", "aa"]}
