"""The server's settings, from `ASKTELL_*` variables."""

import os
from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from asktell.folders import DEFAULT_DATA_DIR, KEY_FILE_NAME


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ASKTELL_", env_ignore_empty=True, hide_input_in_errors=True
    )

    #: Holds the default database and the first admin key.
    data_dir: Path = DEFAULT_DATA_DIR
    database_url: SecretStr | None = None
    #: An admin key that is not stored anywhere.
    api_key: SecretStr | None = None
    #: Asks that fit a model at once in each process; as many reads may do so again.
    max_fits: int = Field(default=max(4, os.cpu_count() or 1), ge=1)
    #: Memory for each process's copies of observations and pools.
    cache_megabytes: int = Field(default=512, ge=0)
    access_log: bool = True

    @property
    def key_file(self) -> Path:
        return self.data_dir / KEY_FILE_NAME

    def prepared_database_url(self) -> str:
        """The URL to use. If that is the default SQLite file, its folder is created."""
        if self.database_url:
            return self.database_url.get_secret_value()
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return f"sqlite:///{self.data_dir / 'asktell.db'}"
