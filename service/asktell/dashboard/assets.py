"""The style sheet and the scripts. Their address changes with them, so browsers keep them."""

import hashlib
from importlib.resources import files

# Stated here, as Windows' registry may call JavaScript plain text.
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

#: Each file's content and media type.
ASSETS = {
    file.name: (file.read_bytes(), _TYPES[suffix])
    for file in (files("asktell.dashboard") / "static").iterdir()
    if (suffix := file.name.rpartition(".")[2]) in _TYPES
}
VERSION = hashlib.sha256(repr(sorted(ASSETS.items())).encode()).hexdigest()[:12]
