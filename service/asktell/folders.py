"""Where the server and the client keep their files. Both import this, so it stays light."""

import os
from pathlib import Path

from platformdirs import user_data_path

DEFAULT_DATA_DIR = user_data_path("asktell", appauthor=False)
KEY_FILE_NAME = "admin.key"


def data_dir() -> Path:
    return Path(os.environ.get("ASKTELL_DATA_DIR") or DEFAULT_DATA_DIR)
