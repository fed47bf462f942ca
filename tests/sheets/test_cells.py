"""A cell is read as the number that its author meant, or reported, or refused."""

import io
from datetime import date

import pytest

from tests.sheets.coupling import CSV_HEADER, actions, send, stored
from tests.sheets.files import delimited, workbook, writing
from tests.support.lab import categorical, real


def column(*cells, delimiter=";"):
    return delimited([["x", "y"], *([1, cell] for cell in cells)], delimiter)


def values(experiment):
    return [row.get("y") for row in stored(experiment)]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\xa0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1,234,567", 1234567),
        ("−3", -3),
        ("1,5E-03", 0.0015),
        ("1.2×10^-3", 0.0012),
        (".5", 0.5),
        (" 7 ", 7),
    ],
)
def test_a_number_may_be_written_in_any_usual_way(plain, cell, number):
    send(plain, column(cell))
    assert values(plain) == [number]


@pytest.mark.parametrize("cell", ["1,234", "1.234"])
def test_a_number_that_nothing_settles_is_refused(plain, cell):
    refusal = plain.refused("import", column(cell))
    assert refusal.pointer == "/rows/2/B"
    assert "nothing else in the file settles it" in refusal.detail
    assert "decimal=point or decimal=comma" in refusal.detail


@pytest.mark.parametrize(("decimal", "number"), [("comma", 1.234), ("point", 1234)])
def test_the_decimal_option_settles_it(plain, decimal, number):
    assert send(plain, column("1,234"), decimal=decimal)["decimal"] == decimal
    assert values(plain) == [number]


def test_other_cells_settle_it(plain):
    send(plain, "x;y\n0,5;1,234\n")
    reply = send(plain, "x;y\n0.5;1,234\n")
    assert values(plain) == [1.234, 1234]
    assert reply["warnings"] == ["In column B ('y'), '1,234' is read as 1234 (row 2)."]


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_point_is_decimal_unless_semicolons_suggest_otherwise(plain, delimiter):
    assert send(plain, column("1.234", "56.789", delimiter=delimiter))["warnings"] == []
    assert values(plain) == [1.234, 56.789]


def test_a_cell_that_contradicts_the_decimal_option_is_refused(plain):
    refusal = plain.refused("import", column("0.5"), params={"decimal": "comma"})
    assert "'0.5' is not a number with decimal=comma" in refusal.detail


@pytest.mark.parametrize("cell", ["", "PENDING", "#DIV/0!", "#N/A", "#WERT!", "n/a", "NaN", "-"])
def test_a_placeholder_is_reported_and_is_no_result(plain, cell):
    reply = send(plain, column(5, cell))
    assert actions(reply) == ["added", "skipped"]
    assert values(plain) == [5]
    what = repr(cell) if cell else "a blank"
    assert reply["warnings"] == [f"In column B ('y'), {what} is not a result (row 3)."]


@pytest.mark.parametrize(
    "cell", ["<0.1", "n.d.", "trace", "about 5", "5-7", "(0.25)", "5 mg", "inf", "1e999", "1_0"]
)
def test_what_only_its_author_can_turn_into_a_number_is_refused(plain, cell):
    assert plain.refused("import", column(5, cell)).detail.startswith("Row 3, column B ('y'): ")


@pytest.mark.parametrize("cell", ["", "PENDING", "#DIV/0!", "333 K"])
def test_a_result_needs_each_of_its_parameters(experiment, cell):
    refusal = experiment.refused("import", f"{CSV_HEADER}{cell},1,XPhos,5")
    assert refusal.detail.startswith("Row 2, column A ('temp'): ")


def test_a_percentage_is_a_fraction_where_the_definition_says_so(sqlite_lab):
    outcomes = [{"name": "y", "goal": "maximize"}, {"name": "purity", "unit": "fraction"}]
    experiment = sqlite_lab.create(outcomes=outcomes)
    reply = send(experiment, "x,y,purity\n25%,85%,99.5%\n")
    assert stored(experiment) == [{"x": 0.25, "y": 85, "purity": 0.995}]
    assert "In column B ('y'), '85%' is read as 85 (row 2)." in reply["warnings"]


@pytest.mark.parametrize("width", [2, 30])
def test_a_workbook_is_read_as_it_shows(plain, width):
    file, header = io.BytesIO(), ["x", "y", *["other"] * (width - 2)]
    with writing(file, Data=[header, [1], [1], [1], [1]]) as book:
        sheet = book.worksheets()[0]
        sheet.write_number("B2", 0.684, book.add_format({"num_format": "0.0%"}))
        sheet.write_formula("B3", "=A3*7", value=7)
        sheet.write_formula("B4", "=A4/0", value="#DIV/0!")
        sheet.write_formula("B5", "=A5*9")  # Saved with 0 in place of its value.
    warnings = " ".join(send(plain, file.getvalue())["warnings"])
    assert values(plain) == [68.4, 7]
    assert "'#DIV/0!' is not a result (row 4)" in warnings
    assert "'an uncalculated formula' is not a result (row 5)" in warnings


def test_dates_and_truth_values_are_not_numbers(plain):
    file = io.BytesIO()
    with writing(file, Data=[["x", "y"], [1], [1, True]]) as book:
        day = book.add_format({"num_format": "d-mmm"})
        book.worksheets()[0].write_datetime("B2", date(2024, 5, 1), day)
    errors = plain.send("import", file.getvalue()).json()["errors"]
    assert [error["pointer"] for error in errors] == ["/rows/2/B", "/rows/3/B"]


def test_a_category_survives_being_taken_for_a_number_or_a_placeholder(sqlite_lab):
    experiment = sqlite_lab.create(parameters=[categorical("salt", "0.5", "5", "TBA", "None")])
    send(experiment, workbook(Data=[["salt", "y"], [5, 1], ["0,5", 2], ["TBA", 3], ["none", 4]]))
    assert [row["salt"] for row in stored(experiment)] == ["5", "0.5", "TBA", "None"]


def test_a_result_outside_the_space_is_kept_with_a_warning(experiment):
    outside, unknown = send(experiment, f"{CSV_HEADER}120,1,XPhos,5\n60,1,dppf,6")["warnings"]
    assert outside.startswith("Row 2") and "120" in outside
    assert unknown.startswith("Row 3") and "dppf" in unknown
    assert [row["yield"] for row in stored(experiment)] == [5, 6]


def test_spreads_statuses_and_missing_outcomes_are_read(sqlite_lab):
    outcomes = [{"name": "y", "goal": "maximize"}, {"name": "cost"}]
    experiment = sqlite_lab.create(parameters=[real("x"), real("held", 2, 2)], outcomes=outcomes)
    send(experiment, "x,y,y SD,cost,Status\n0.1,-5,0.5,,done\n0.2,0,,,failed\n0.3,failed,,,\n")
    first, *others = experiment.observations()
    assert first["parameters"] == {"x": 0.1, "held": 2}
    assert (first["status"], first["values"], first["std"]) == ("measured", {"y": -5}, {"y": 0.5})
    assert [row["status"] for row in others] == ["failed", "failed"]
