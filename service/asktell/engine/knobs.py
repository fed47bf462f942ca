import json
import os
from typing import Any

_SET = json.loads(os.environ.get("KNOBS", "{}"))


def K(name: str, default: Any) -> Any:
    return _SET.get(name, default)
