"""A definition is drafted from a sheet's columns."""

from tests.sheets.coupling import send, stored
from tests.sheets.files import workbook
from tests.support.lab import success

SHEET = """Screen 4
Run;Temp (°C);Cycles;Salt;Volume /mL;Expected yield;Yield;Area
1;20,5;1;TBA;5;10;17%;300
2;60;4;TMA;5;20;25,5%;410
3;45;2;TMA;5;30;PENDING;
"""


def inspect(lab, file, **options):
    return success(lab.post("/v1/sheets/inspect", file, params=options))


def test_the_draft_creates_an_experiment_that_takes_the_sheet(sqlite_lab):
    draft = inspect(sqlite_lab, SHEET)
    assert draft["parameters"] == [
        {"name": "temp", "label": "Temp", "unit": "°C", "type": "real", "low": 20.5, "high": 60},
        {"name": "cycles", "label": "Cycles", "type": "integer", "low": 1, "high": 4},
        {"name": "salt", "label": "Salt", "type": "categorical", "values": ["TBA", "TMA"]},
    ]
    assert {c["header"]: c["detail"] for c in draft["columns"] if c["role"] == "ignored"} == {
        "Run": "looks like bookkeeping",
        "Volume /mL": "never changes",
        "Expected yield": "looks calculated, not measured",
        "Area": "comes after a result, so it may be another one",
    }
    experiment = sqlite_lab.create(parameters=draft["parameters"], outcomes=draft["outcomes"])
    send(experiment, SHEET)
    assert stored(experiment) == [
        {"temp": 20.5, "cycles": 1, "salt": "TBA", "yield": 17},
        {"temp": 60, "cycles": 4, "salt": "TMA", "yield": 25.5},
    ]


def test_the_outcomes_can_be_named(sqlite_lab):
    draft = inspect(sqlite_lab, SHEET, outcomes="Yield,H")
    assert [outcome["name"] for outcome in draft["outcomes"]] == ["yield", "area"]


def test_rows_under_the_header_give_a_range(sqlite_lab):
    rows = [["", "speed", "cost"], ["units", "m/min"], ["start", 0.25], ["stop", 1], ["step", 0.05]]
    draft = inspect(sqlite_lab, workbook(Plan=[*rows, ["", 0.5, 3], ["", 0.6, 4]]))
    assert draft["parameters"] == [
        {"name": "speed", "unit": "m/min", "type": "real", "low": 0.25, "high": 1, "step": 0.05}
    ]
    assert draft["outcomes"] == [{"name": "cost", "goal": "minimize"}]
