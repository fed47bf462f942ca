"""Create the schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def owner(table: str) -> sa.Column[Any]:
    experiment = sa.ForeignKey(
        "experiments.id", ondelete="CASCADE", name=f"fk_{table}_experiment_id"
    )
    return sa.Column("experiment_id", ID, experiment, nullable=False)


def create_numbered_table(name: str, *items: Any) -> None:
    """A table whose ids are never reused."""
    op.create_table(
        name,
        sa.Column("id", ID),
        *items,
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    create_numbered_table(
        "experiments",
        *required(sa.Text, "name", "definition", "original"),
        *required(ID, "revision", "ask_revision"),
        *required(sa.Integer, "observation_count", "pool_size"),
        *required(sa.Text, "memory"),
        *required(TIME, "created_at"),
        sa.UniqueConstraint("name", name="uq_experiments_name"),
    )

    create_numbered_table(
        "observations",
        owner("observations"),
        *required(ID, "revision"),
        *required(sa.Text, "status", "parameters", "suggested", "values", "std", "predicted"),
        *required(sa.Text, "reviewed", "source", "client", "note", "metadata"),
        *required(TIME, "created_at"),
        sa.Column("offered_at", TIME),
        sa.Column("told_at", TIME),
    )
    op.create_index("ix_observations_id", "observations", ["experiment_id", "id"])
    op.create_index("ix_observations_revision", "observations", ["experiment_id", "revision"])
    op.create_index("ix_observations_status", "observations", ["experiment_id", "status", "id"])

    op.create_table(
        "candidate_chunks",
        owner("candidate_chunks"),
        *required(sa.Integer, "start"),
        *required(sa.Text, "points"),
        sa.PrimaryKeyConstraint("experiment_id", "start", name="pk_candidate_chunks"),
    )

    create_numbered_table(
        "history",
        owner("history"),
        *required(TIME, "at"),
        *required(sa.Text, "key"),
        sa.Column("key_id", ID),
        *required(sa.Text, "client", "action"),
        sa.Column("observation_id", ID),
        *required(sa.Text, "before", "after", "reason"),
    )
    op.create_index("ix_history_id", "history", ["experiment_id", "id"])

    op.create_table(
        "receipts",
        *required(sa.Text, "scope"),
        owner("receipts"),
        *required(sa.Text, "request_digest", "reply"),
        *required(TIME, "created_at"),
        sa.PrimaryKeyConstraint("scope", name="pk_receipts"),
    )
    op.create_index("ix_receipts_created_at", "receipts", ["experiment_id", "created_at"])

    create_numbered_table("tickets", owner("tickets"), *required(TIME, "expires_at"))
    op.create_index("ix_tickets_id", "tickets", ["experiment_id", "id"])

    create_numbered_table(
        "api_keys",
        *required(sa.Text, "name", "digest", "role", "experiments"),
        *required(TIME, "created_at"),
        sa.Column("revoked_at", TIME),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )

    op.create_table(
        "sessions",
        *required(sa.Text, "digest", "kind"),
        sa.Column("key_id", ID, sa.ForeignKey("api_keys.id", name="fk_sessions_key_id")),
        *required(sa.Text, "seal"),
        *required(TIME, "expires_at"),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
    )
