"""Who is calling, and what they may do."""

from dataclasses import dataclass
from enum import StrEnum

from asktell.campaign.errors import Code, Refusal
from asktell.definition.errors import quoted


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    INSTRUMENT = "instrument"
    SCIENTIST = "scientist"
    ADMIN = "admin"


_RANK = {role: rank for rank, role in enumerate(Role)}


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: Role
    #: None for callers that the keys table does not hold.
    key_id: int | None = None
    #: Empty means all.
    experiments: tuple[str, ...] = ()

    def has(self, role: Role) -> bool:
        return _RANK[self.role] >= _RANK[role]

    def require(self, role: Role, experiment: str | None = None) -> None:
        if not self.has(role):
            detail = f"This needs a key with the role {role} or above; yours is {self.role}."
            raise Refusal(Code.FORBIDDEN, detail)
        if experiment is not None and self.experiments and experiment not in self.experiments:
            raise Refusal(Code.FORBIDDEN, f"Your key does not cover {quoted(experiment)}.")

    def require_unlimited(self, role: Role) -> None:
        self.require(role)
        if self.experiments:
            raise Refusal(Code.FORBIDDEN, "This needs a key that covers all experiments.")


#: The service itself, as the history names it when a point expires.
SERVICE = Caller("asktell", Role.ADMIN)
#: Whoever holds `ASKTELL_API_KEY`.
OPERATOR = Caller("ASKTELL_API_KEY", Role.ADMIN)
