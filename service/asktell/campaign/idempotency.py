"""Makes a repeated request return its first reply and change nothing."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Connection

from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, Refusal
from asktell.store import receipts


def digest(value: Any) -> str:
    """The same for JSON values that differ only in the order of their keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Claim:
    """A request that carries an idempotency key."""

    scope: str
    request_digest: str

    @classmethod
    def of(cls, scope: list[Any], body: dict[str, Any]) -> Self:
        return cls(digest(scope), digest({k: v for k, v in body.items() if k != "request_id"}))

    def first_reply(self, connection: Connection) -> Any:
        """None unless this request has succeeded before."""
        receipt = receipts.find(connection, self.scope)
        if receipt and receipt.request_digest != self.request_digest:
            raise Refusal(
                Code.IDEMPOTENCY_KEY_REUSED,
                "This request_id or Idempotency-Key was used for a different request. "
                "Give each new request its own.",
            )
        return receipt and receipt.reply

    def was_served(self, connection: Connection) -> bool:
        return receipts.find(connection, self.scope) is not None

    def keep(self, edit: Edit, reply: Any) -> None:
        receipt = receipts.Receipt(self.request_digest, reply)
        receipts.add(edit.connection, edit.experiment.id, self.scope, receipt)
