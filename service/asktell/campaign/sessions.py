"""Sign a browser in and out. A session stands for a key, and ends when that key does."""

import hmac
import secrets
from datetime import timedelta

from sqlalchemy import Connection

from asktell.campaign.access import OPERATOR, Caller
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.keys import caller_of, identify, key_digest
from asktell.campaign.service import Service
from asktell.store import keys, sessions
from asktell.store.columns import now

LINK, BROWSER = "link", "browser"
LIFETIMES = {LINK: timedelta(minutes=15), BROWSER: timedelta(days=14)}


def new_link(service: Service, secret: str) -> str:
    """A token that can be exchanged once, and soon, for a session of this key."""
    caller = identify(service, secret)
    return service.database.write(lambda connection: _issue(service, connection, caller, LINK))


def sign_in(service: Service, secret: str) -> str:
    caller = identify(service, secret)
    return service.database.write(lambda connection: _issue(service, connection, caller, BROWSER))


def follow_link(service: Service, token: str) -> str:
    def exchange(connection: Connection) -> str:
        link = sessions.take(connection, key_digest(token), LINK)
        if caller := link and _holder(service, connection, link, token):
            return _issue(service, connection, caller, BROWSER)
        detail = "This link has been used, or is too old. Sign in with a key instead."
        raise Refusal(Code.UNAUTHORIZED, detail)

    return service.database.write(exchange)


def recognise(service: Service, token: str) -> Caller:
    with service.database.connect() as connection:
        session = sessions.find(connection, key_digest(token), BROWSER)
        if caller := session and _holder(service, connection, session, token):
            return caller
    raise Refusal(Code.UNAUTHORIZED, "You are signed out.")


def sign_out(service: Service, token: str) -> None:
    service.database.write(lambda connection: sessions.take(connection, key_digest(token), BROWSER))


def _issue(service: Service, connection: Connection, caller: Caller, kind: str) -> str:
    token = secrets.token_urlsafe(32)
    seal = _seal(service, token) if caller.key_id is None else ""
    expiry = now() + LIFETIMES[kind]
    sessions.add(connection, sessions.Session(key_digest(token), kind, caller.key_id, seal, expiry))
    return token


def _holder(
    service: Service, connection: Connection, session: sessions.Session, token: str
) -> Caller | None:
    if session.key_id is None:
        return OPERATOR if hmac.compare_digest(session.seal, _seal(service, token)) else None
    key = keys.by_id(connection, session.key_id)
    return caller_of(key) if key and not key.revoked_at else None


def _seal(service: Service, token: str) -> str:
    """Changes with `ASKTELL_API_KEY`. Without the token, it is no help in guessing that key."""
    configured = service.settings.api_key
    secret = configured.get_secret_value() if configured else ""
    return hmac.new(token.encode(), secret.encode(), "sha256").hexdigest()
