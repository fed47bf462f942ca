"""Which column holds what, and in which unit."""

import pytest

from tests.sheets.coupling import HEADER, RESULTS, ROWS, send, stored
from tests.sheets.files import delimited
from tests.support.lab import real


@pytest.mark.parametrize(
    "columns",
    ["T:temp,Mol%:loading,Area:yield", "A:temp,B:loading,D:yield"],
)
def test_columns_are_mapped_by_header_or_letter(experiment, columns):
    send(experiment, delimited([["T (°C)", "Mol%", "Ligand", "Area"], *ROWS]), columns=columns)
    assert stored(experiment) == RESULTS


def test_a_mapping_in_json_overrules_a_name_and_ignores_a_column(experiment):
    table = [["Yield", "Note", *HEADER[:3], "Isolated, %"], *([1, "old", *row] for row in ROWS)]
    send(experiment, delimited(table), columns='{"Isolated, %": "yield", "Note": ""}')
    assert stored(experiment) == RESULTS
    assert {row["note"] for row in experiment.observations()} == {""}


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        (["T", *HEADER[1:]], None, "no column for 'temp'. If it is one of 'T', map it"),
        ([*HEADER[:3], "Area"], None, "no column for 'yield'"),
        (HEADER, "A:temp,A:loading", "'A' twice"),
        (HEADER, '{"A": "temp", "A": ""}', "'A' twice"),
        (HEADER, '{"A": 1}', "Expected text"),
        ([*HEADER, "Yield"], None, "could be in column D ('yield') or column E ('Yield')"),
        (HEADER, "A:tmep", "'temp'"),
        (HEADER, "Tmep:temp", "'Tmep'"),
        (HEADER, "temp", "Write Temp:temperature"),
    ],
)
def test_a_missing_or_doubtful_column_is_named(experiment, header, columns, cause):
    options = {"columns": columns} if columns else {}
    assert cause in experiment.refused("import", delimited([header, *ROWS]), params=options).detail


@pytest.mark.parametrize(
    ("unit", "table"),
    [
        ("°C", "x (K),y\n1,2"),
        ("°C", "x（K）,y\n1,2"),
        ("°C", "x /°F,y\n1,2"),
        ("°C", "x,y\nF,\n1,2"),
        ("min", "X [s],y\n1,2"),
        ("mM", "x (M),y\n1,2"),
        ("mPa", "x (MPa),y\n1,2"),
    ],
)
def test_a_unit_that_contradicts_the_definition_is_refused(sqlite_lab, unit, table):
    experiment = sqlite_lab.create(parameters=[real("x", unit=unit)])
    refusal = experiment.refused("import", table)
    assert refusal.pointer == "/columns/A"
    assert f"but x is in {unit!r}" in refusal.detail


@pytest.mark.parametrize(
    ("unit", "header"),
    [("°C", "x (degC)"), ("µL", "x [uL]"), ("M", "x (mol/L)"), ("g/(hL)", "x [g/(hL)]")],
)
def test_a_unit_may_be_spelt_another_way(sqlite_lab, unit, header):
    experiment = sqlite_lab.create(parameters=[real("x", unit=unit)])
    send(experiment, f"{header},y\n1,2")
    assert stored(experiment) == [{"x": 1, "y": 2}]


def test_only_a_mapping_that_spells_out_the_unit_vouches_for_it(experiment):
    file = delimited([["T (Grad)", *HEADER[1:]], *ROWS])
    assert experiment.refused("import", file, params={"columns": "T:temp"}).pointer == "/columns/A"
    send(experiment, file, columns="T:temp (°C)")
    assert stored(experiment) == RESULTS


def test_of_two_columns_the_one_in_the_right_unit_is_read(experiment):
    table = [["Temp (K)", "Temp (°C)", *HEADER[1:]], *([row[0] + 273, *row] for row in ROWS)]
    send(experiment, delimited(table))
    assert stored(experiment) == RESULTS
