"""Make, list, revoke and recognise API keys."""

import hashlib
import hmac
import secrets
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from asktell.campaign import replies
from asktell.campaign.access import OPERATOR, Caller, Role
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.requests import Page
from asktell.campaign.service import Call, Service
from asktell.definition.base import Strict, choice, text
from asktell.definition.experiment import ExperimentName
from asktell.store import keys
from asktell.store.columns import LARGEST_ID


class KeyRequest(Strict):
    name: Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(text)]
    role: Annotated[Role, BeforeValidator(choice("role", tuple(Role)))]
    experiments: list[ExperimentName] = Field(
        default=[], max_length=1000, description="The experiments it may touch. Default: all."
    )


class Key(TypedDict):
    id: int
    name: str
    role: Role
    experiments: list[str]
    created_at: str
    revoked_at: str


class NewKey(Key):
    """`key` is shown only here."""

    key: str


class KeyPage(TypedDict):
    keys: list[Key]
    next: str


def new_secret() -> str:
    return f"asktell_{secrets.token_hex(24)}"


def key_digest(secret: str) -> str:
    """A plain hash is enough: 192 random bits cannot be guessed, however fast the hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def is_operator(service: Service, secret: str) -> bool:
    configured = service.settings.api_key
    return configured is not None and hmac.compare_digest(
        key_digest(secret), key_digest(configured.get_secret_value())
    )


def identify(service: Service, secret: str) -> Caller:
    """Never cached, so that a revocation holds at once in every process."""
    if is_operator(service, secret):
        return OPERATOR
    with service.database.connect() as connection:
        key = keys.find(connection, key_digest(secret))
    if key is None or key.revoked_at:
        raise Refusal(Code.UNAUTHORIZED, "This key is not known, or has been revoked.")
    return caller_of(key)


def caller_of(key: keys.Key) -> Caller:
    return Caller(key.name, Role(key.role), key.id, tuple(key.experiments))


def create_key(call: Call, body: Any) -> NewKey:
    call.caller.require_unlimited(Role.ADMIN)
    request, secret = parse(KeyRequest, body), new_secret()
    key = call.service.database.write(
        lambda connection: keys.add(
            connection, request.name, key_digest(secret), request.role.value, request.experiments
        )
    )
    return {**_shown(key), "key": secret}


def list_keys(call: Call, query: Any) -> KeyPage:
    call.caller.require_unlimited(Role.ADMIN)
    page = parse(Page, query)
    with call.service.database.connect() as connection:
        rows = keys.page(connection, page.after, page.limit + 1)
    rows, following = replies.paged(rows, page.limit, lambda row: row.id)
    return {"keys": [_shown(row) for row in rows], "next": following}


def revoke_key(call: Call, key_id: int) -> Key:
    call.caller.require_unlimited(Role.ADMIN)
    database = call.service.database
    if 0 < key_id <= LARGEST_ID and (key := database.write(lambda c: keys.revoke(c, key_id))):
        return _shown(key)
    raise Refusal(Code.NOT_FOUND, f"There is no key {key_id}.")


def _shown(key: keys.Key) -> Key:
    return Key(
        id=key.id,
        name=key.name,
        role=Role(key.role),
        experiments=key.experiments,
        created_at=replies.timestamp(key.created_at),
        revoked_at=replies.timestamp(key.revoked_at),
    )
