"""The schema. Change it together with `migrations/`; a test holds the two equal."""

from sqlalchemy import Column, ForeignKey, Index, Integer, MetaData, Table, Text

from asktell.store.columns import Id, JsonText, UtcTime

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)


def _owner(*, primary_key: bool = False) -> Column[int]:
    experiment = ForeignKey("experiments.id", ondelete="CASCADE")
    return Column("experiment_id", Id, experiment, nullable=False, primary_key=primary_key)


experiments = Table(
    "experiments",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("definition", Text, nullable=False),
    Column("original", JsonText, nullable=False),
    Column("revision", Id, nullable=False),
    Column("ask_revision", Id, nullable=False),
    Column("observation_count", Integer, nullable=False),
    Column("pool_size", Integer, nullable=False),
    Column("memory", JsonText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    sqlite_autoincrement=True,
)

observations = Table(
    "observations",
    metadata,
    Column("id", Id, primary_key=True),
    _owner(),
    Column("revision", Id, nullable=False),
    Column("status", Text, nullable=False),
    Column("parameters", JsonText, nullable=False),
    Column("suggested", JsonText, nullable=False),
    Column("values", JsonText, nullable=False),
    Column("std", JsonText, nullable=False),
    Column("predicted", JsonText, nullable=False),
    Column("reviewed", JsonText, nullable=False),
    Column("source", Text, nullable=False),
    Column("client", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("metadata", JsonText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("offered_at", UtcTime),
    Column("told_at", UtcTime),
    Index("ix_observations_id", "experiment_id", "id"),
    Index("ix_observations_revision", "experiment_id", "revision"),
    Index("ix_observations_status", "experiment_id", "status", "id"),
    sqlite_autoincrement=True,
)

# A pool is only ever read whole, so a row here holds thousands of candidates.
candidate_chunks = Table(
    "candidate_chunks",
    metadata,
    _owner(primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("points", JsonText, nullable=False),
)

history = Table(
    "history",
    metadata,
    Column("id", Id, primary_key=True),
    _owner(),
    Column("at", UtcTime, nullable=False),
    Column("key", Text, nullable=False),
    Column("key_id", Id),
    Column("client", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("observation_id", Id),
    Column("before", JsonText, nullable=False),
    Column("after", JsonText, nullable=False),
    Column("reason", Text, nullable=False),
    Index("ix_history_id", "experiment_id", "id"),
    sqlite_autoincrement=True,
)

# The first reply to each request that carried an idempotency key.
receipts = Table(
    "receipts",
    metadata,
    Column("scope", Text, primary_key=True),
    _owner(),
    Column("request_digest", Text, nullable=False),
    Column("reply", JsonText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Index("ix_receipts_created_at", "experiment_id", "created_at"),
)

# The queue of processes that are waiting to plan points for an experiment.
tickets = Table(
    "tickets",
    metadata,
    Column("id", Id, primary_key=True),
    _owner(),
    Column("expires_at", UtcTime, nullable=False),
    Index("ix_tickets_id", "experiment_id", "id"),
    sqlite_autoincrement=True,
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("experiments", JsonText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("revoked_at", UtcTime),
    sqlite_autoincrement=True,
)

# Browsers that are signed in to the dashboard, and the single-use links that sign one in.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key_id", Id, ForeignKey("api_keys.id")),
    Column("seal", Text, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)
