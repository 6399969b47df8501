import pytest

from codonmesh.flow.cli.app import app
from codonmesh.flow.cli.flags import with_flags


@pytest.mark.parametrize(
    ("message", "arguments", "expected"),
    [
        ("`fan_in` is 3", ["train", "x.csv"], "--fan-in is 3"),
        ('give `decimal="point"`', ["eval", "train"], "give --decimal point"),
        ("`header=True` or `header=False`", ["train"], "--header or --no-header"),
        ("`folder` is full", ["run"], "--output is full"),
        ("`graphs` is 0", ["reproduce", "wells"], "--graphs is 0"),
        ("`lanes` needs `iverilog`", ["train"], "`lanes` needs `iverilog`"),
    ],
)
def test_only_the_running_commands_options_become_flags(message, arguments, expected):
    assert with_flags(message, app, arguments) == expected
