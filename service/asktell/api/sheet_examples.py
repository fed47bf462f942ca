"""The examples of the calls that take or give a file."""

from asktell.api.examples import DEFINITION, EXPERIMENT, POINT, RESULT, TIME, Json

TABLE = "Temperature (°C),Loading,Ligand,Yield\n92.5,1.8,XPhos,68.4\n60,0.5,SPhos,41\n"
POOL = "Temperature (°C),Loading,Ligand\n92.5,1.8,XPhos\n60,0.5,SPhos\n"
EXPORT = (
    "asktell_id,temperature (°C),loading,ligand,yield,asktell_status,asktell_note,asktell_client\n"
    "1,92.5,1.8,XPhos,,approximated,,hplc-1\n"
)
_SOURCE: Json = {"format": "csv", "sheet": "", "sheets": [], "header_row": 1, "decimal": "point"}
_COLUMN: Json = {
    "column": "A",
    "header": "Temperature (°C)",
    "unit": "°C",
    "role": "parameter",
    "name": "temperature",
}
_ROW: Json = {"id": 1, "status": "measured", **RESULT}
IMPORT: Json = {
    "dry_run": False,
    **_SOURCE,
    "columns": [_COLUMN],
    "counts": {"added": 2, "updated": 0, "unchanged": 0, "skipped": 0},
    "rows": [{"row": 2, "action": "added", **_ROW, "std": {}, "note": "", "detail": ""}],
    "warnings": [],
}
_PARAMETER: Json = {
    "name": "temperature",
    "label": "Temperature",
    "unit": "°C",
    "type": "real",
    "low": 60,
    "high": 92.5,
}
_CELLS: Json = {"filled": 2, "distinct": 2, "examples": ["92.5", "60"], "detail": ""}
INSPECTION: Json = {
    **_SOURCE,
    "row_count": 2,
    "columns": [{**_COLUMN, **_CELLS, "parameter": _PARAMETER}],
    "parameters": [_PARAMETER],
    "outcomes": [{"name": "yield", "label": "Yield", "goal": "maximize"}],
    "warnings": [],
}
ARCHIVE: Json = {
    "format": "asktell-experiment",
    "version": 1,
    "created_at": TIME,
    "definition": {**DEFINITION, "name": "coupling-2025", "seed": 7},
    "original": {"definition": "9f2c…", "pool": "4f53…"},
    "candidates": [POINT],
    "observations": [{**_ROW, "source": "told", "created_at": TIME, "told_at": TIME}],
    "history": [],
}
RESTORED: Json = {"experiment": EXPERIMENT, "renumbered": [{"old": 1, "new": 58}]}
