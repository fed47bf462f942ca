"""A pool from a table."""

import pytest

from tests.sheets import coupling
from tests.sheets.coupling import HEADER, ROWS
from tests.sheets.files import delimited, workbook

TABLE = [HEADER, *ROWS]
FILES = {
    "csv": delimited(TABLE),
    "tsv": delimited(TABLE, "\t", "utf-16"),
    "xlsx": workbook(Pool=TABLE),
}


@pytest.mark.parametrize("kind", FILES)
def test_asks_pick_from_the_rows_of_a_table(lab, kind):
    experiment = coupling.create(lab)
    experiment.post("candidates", FILES[kind])
    asked = [list(point["parameters"].values()) for point in experiment.ask(3)]
    assert sorted(asked) == sorted(row[:3] for row in ROWS)


def test_a_pool_sent_again_does_not_grow(experiment):
    for file in FILES.values():
        experiment.post("candidates", file)
    assert experiment.get()["pool_size"] == 3


def test_a_dry_run_shows_the_columns_and_stores_nothing(experiment):
    reply = experiment.post("candidates", FILES["csv"], params={"dry_run": True})
    assert [column["role"] for column in reply["columns"]] == ["parameter"] * 3 + ["ignored"]
    assert reply["added"] == 3
    assert "pool_size" not in experiment.get()


def test_a_row_that_is_left_out_is_reported(experiment):
    reply = experiment.post("candidates", delimited([*TABLE, ["and so on"]]))
    assert reply["warnings"] == ["Row 5 is a remark, 'and so on', and is skipped."]


@pytest.mark.parametrize(
    ("row", "pointer"),
    [
        ([200, 1, "XPhos"], "/rows/5/A"),
        ([60, "", "XPhos"], "/rows/5/B"),
        ([60, 1, "dppf"], "/rows/5/C"),
    ],
)
def test_one_row_outside_the_space_refuses_the_table(experiment, row, pointer):
    assert experiment.refused("candidates", delimited([*TABLE, row])).pointer == pointer
    assert "pool_size" not in experiment.get()
