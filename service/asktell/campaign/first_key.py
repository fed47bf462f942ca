"""The admin key that a server makes for itself when it is given none."""

import os
from pathlib import Path

from sqlalchemy import Connection

from asktell.campaign.access import Role
from asktell.campaign.keys import key_digest, new_secret
from asktell.store import keys
from asktell.store.database import Database

NAME = "first-admin"


def ensure_first_key(database: Database, file: Path) -> bool:
    """Makes the file if need be, and has the database know its key. False if that is revoked."""

    def ensure(connection: Connection) -> bool:
        # Servers that start together on one folder must agree on one key.
        database.backend.exclude_other_starts(connection)
        if not file.exists() or not file.read_text("utf-8").strip():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(file, "w", encoding="utf-8", opener=_for_owner_only) as opened:
                print(new_secret(), file=opened)
        digest = key_digest(file.read_text("utf-8").strip())
        key = keys.find(connection, digest) or keys.add(
            connection, NAME, digest, Role.ADMIN.value, []
        )
        return key.revoked_at is None

    return database.write(ensure)


def _for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
