"""Results on their way to the server. Each is on this machine's disk until the server has it.

A file is the body of a tell, with its idempotency key. So any process may send it, any number
of times, and a person can mend it and send it with curl.
"""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from asktell.folders import data_dir
from asktell.remote.connection import Connection, encoded, log, new_request_id
from asktell.remote.errors import Refused
from asktell.remote.shapes import Json

_WAITING, _REFUSED = ".json", ".refused"


class Outbox:
    """Of one experiment on one server."""

    def __init__(self, connection: Connection, path: str) -> None:
        self._connection, self._path = connection, path
        # Names that differ only in case are different experiments, but one folder on Windows.
        address = hashlib.sha256(f"{connection.url}{path}".encode()).hexdigest()[:12]
        self.folder = data_dir() / "outbox" / f"{path.rpartition('/')[2][:40]}-{address}"

    def tell(self, body: Json, patience: float | None, keep_refused: bool) -> Any:
        """`keep_refused` is for a result that exists nowhere else."""
        content = encoded({"request_id": new_request_id()} | body)
        file = self.folder / f"{time.time_ns()}-{new_request_id()[:8]}{_WAITING}"
        try:
            _write_durably(file, content)
        except OSError as error:
            log.warning("The result could not be saved here before it is sent: %s", error)
        try:
            self.flush(patience, before=file)
            return self._send(file, content, patience)
        except BaseException as error:
            if isinstance(error, Refused) and _is_final(error):
                if not keep_refused and error.status < 500:
                    _remove(file)
                    raise
                error.add_note(_set_aside(file, content))
            elif file.exists():
                error.add_note(f"The result is kept in {file}.")
                error.add_note("Do not tell it again: the next ask or tell from here sends it.")
            else:
                error.add_note(f"The result may not have been stored: {content.decode()}")
            raise

    def flush(self, patience: float | None = None, before: Path | None = None) -> None:
        """Sends what waits, oldest first. What the server will never take is set aside."""
        for file in sorted(self.folder.glob(f"*{_WAITING}")):
            if file == before:
                return
            try:
                content = file.read_bytes()
            except OSError:
                continue  # Another process has just sent it.
            try:
                self._require_same_point(content, patience)
                self._send(file, content, patience)
            except Refused as refusal:
                if not _is_final(refusal):
                    raise
                log.warning("A kept result was refused. %s %s", refusal, _set_aside(file, content))

    def _send(self, file: Path, content: bytes, patience: float | None) -> Any:
        reply = self._connection.json(
            "POST", f"{self._path}/tell", content, key_in_body=True, patience=patience
        )
        _remove(file)
        return reply

    def _require_same_point(self, content: bytes, patience: float | None) -> None:
        """Another database at the same URL gives the same ids to other points."""
        try:
            body = json.loads(content)
            path, created = f"{self._path}/observations/{body['id']}", body["created_at"]
        except (ValueError, KeyError, TypeError):
            return
        if self._connection.json("GET", path, patience=patience)["created_at"] != created:
            raise Refused(f"Observation {body['id']} is now another point.", 409, "other_point")


def _is_final(error: Refused) -> bool:
    """Not if it is the key or a proxy that is wrong: the result itself is fine then."""
    return bool(error.code) and error.status not in (401, 403)


def _write_durably(file: Path, content: bytes) -> None:
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}.draft")
    with draft.open("wb") as opened:
        opened.write(content)
        opened.flush()
        os.fsync(opened.fileno())
    draft.replace(file)


def _remove(file: Path) -> None:
    # If it stays, it is sent once more, which changes nothing.
    with suppress(OSError):
        file.unlink()


def _set_aside(file: Path, content: bytes) -> str:
    kept = file.with_suffix(_REFUSED)
    try:
        _write_durably(kept, content)
    except OSError:
        return f"The result was: {content.decode(errors='replace')}"
    _remove(file)
    return f"The result is kept in {kept}; to send it again, mend it and rename it to {_WAITING}."
