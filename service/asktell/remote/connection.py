"""HTTP with retries. Every write carries an idempotency key, so any request can be sent again."""

import ipaddress
import json
import logging
import os
import random
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from asktell.folders import KEY_FILE_NAME, data_dir
from asktell.remote.errors import Error, Refused, Unreachable

DEFAULT_URL = "http://127.0.0.1:8000"
# An ask may queue behind other fits for minutes.
_TIMEOUT = httpx.Timeout(300, connect=10)
_TRANSIENT = {408, 429, 502, 503, 504, 507}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 15.0

log = logging.getLogger("asktell.client")


class Connection:
    def __init__(self, url: str | None, key: str | None, patience: float) -> None:
        address = _address(url or os.environ.get("ASKTELL_URL") or DEFAULT_URL)
        self.url, self.patience = str(address).rstrip("/"), patience
        local = _is_loopback(address.host)
        key = (key or os.environ.get("ASKTELL_API_KEY") or (_own_key() if local else "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise Error("The API key has a character that no key has. Copy it again.")
        self._has_key = bool(key)
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_TIMEOUT,
            # The system's certificates include an institute's own. Loading them is slow, and
            # plain HTTP has no use for them, as redirects are not followed.
            verify=ssl.create_default_context() if address.scheme == "https" else False,
            # A proxy has no business with this machine's key.
            trust_env=not local,
        )

    def close(self) -> None:
        self._http.close()

    def json(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """The reply of a call, with its warnings logged. Bytes are sent as they are."""
        content = body if body is None or isinstance(body, bytes) else encoded(body)
        if isinstance(body, dict) and "request_id" in body:
            options["key_in_body"] = True
        response = self.send(method, path, content, **options)
        try:
            reply = response.json()
        except ValueError:
            raise Unreachable(f"What answers at {self.url} is not an asktell server.") from None
        for warning in reply.get("warnings", ()):
            log.warning("%s", warning)
        return reply

    def send(
        self,
        method: str,
        path: str,
        content: bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        key_in_body: bool = False,
        patience: float | None = None,
    ) -> httpx.Response:
        needs_key = method == "POST" and not key_in_body
        headers = {"Idempotency-Key": new_request_id()} if needs_key else {}
        query = {
            name: encoded(value).decode() if isinstance(value, Mapping) else value
            for name, value in (query or {}).items()
            if value is not None
        }
        deadline = time.monotonic() + (self.patience if patience is None else patience)
        pause = _FIRST_PAUSE
        while True:
            try:
                response = self._http.request(
                    method, path, content=content, params=query, headers=headers
                )
            except httpx.RequestError as error:
                trouble, asked = f"No answer from {self.url}: {str(error) or 'timed out'}.", 0.0
                if "CERTIFICATE_VERIFY_FAILED" in trouble:
                    raise Unreachable(trouble) from error
            else:
                if response.is_success:
                    return response
                refusal = self._refusal(response)
                if response.status_code not in _TRANSIENT:
                    raise refusal
                trouble, asked = refusal.detail, _retry_after(response)
            left = deadline - time.monotonic()
            if left <= asked:
                raise Unreachable(trouble)
            if pause == _FIRST_PAUSE:
                log.warning("%s Trying again.", trouble)
            # Rigs that lost the server together should not all come back together.
            time.sleep(min(asked + pause * random.uniform(0.5, 1), left))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _refusal(self, response: httpx.Response) -> Refused:
        status = response.status_code
        try:
            problem = response.json()
            detail, code, errors = problem["detail"], problem["code"], problem["errors"]
        except (ValueError, KeyError, TypeError):
            location = response.headers.get("location")
            moved = f" It points to {location}." if location else ""
            return Refused(f"{self.url} answered {status} {response.reason_phrase}.{moved}", status)
        if code == "unauthorized" and not self._has_key:
            detail = f"{self.url} needs an API key. Set ASKTELL_API_KEY."
        return Refused(detail, status, code, errors)


def new_request_id() -> str:
    return os.urandom(16).hex()


def encoded(body: Any) -> bytes:
    return json.dumps(body, default=_plain).encode()


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's numbers, and the like. No result is lost for its type."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return float(value) if hasattr(value, "__float__") else str(value)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url.strip())
        if address.userinfo:
            raise Error(
                "Give the key as ASKTELL_API_KEY, not in the URL, which is shown in errors."
            )
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
            return address
    raise Error(f"{url!r} is not a server's URL, such as {DEFAULT_URL}.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _own_key() -> str:
    """The key that a server on this machine made for itself, if there is one."""
    try:
        return (data_dir() / KEY_FILE_NAME).read_text("utf-8")
    except OSError:
        return ""


def _retry_after(response: httpx.Response) -> float:
    """In seconds. A proxy may give a date."""
    asked = response.headers.get("retry-after", "")
    if asked.isdecimal():
        return float(asked)
    try:
        return max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0)
    except (TypeError, ValueError):
        return 0
