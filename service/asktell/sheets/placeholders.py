"""What people and spreadsheets put in a cell that has no result."""

import re

from asktell.sheets.cells import Cell
from asktell.sheets.workbooks import UNCALCULATED

# Not "n.d.", "trace" or "<0.1": those are measurements, and only their author knows the number.
_PLACEHOLDER = re.compile(
    r"|[-–—?.]+|pending|tbd|tba|todo|running|waiting|missing|not (run|measured|done)"
    r"|n\.?/?a\.?|<na>|nan|null|none|\\n|fail(ed)?|cancell?ed"
    rf"|#[^\W\d][\w/¡¿.]*[!?]?|#[¡¿].*!|err:\d+|{UNCALCULATED}",
    re.IGNORECASE,
)


def is_placeholder(cell: Cell) -> bool:
    return isinstance(cell, str) and _PLACEHOLDER.fullmatch(cell.strip()) is not None
