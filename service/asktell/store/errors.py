"""What can go wrong with a database, in words fit for its operator."""


class StoreError(Exception):
    """The base of the errors below. No message holds a password or a stored value."""


class UnusableDatabase(StoreError):
    """The URL or the database's contents rule it out; trying again will not help."""


class ForeignDatabase(UnusableDatabase):
    """The database holds something else."""


class NewerDatabase(UnusableDatabase):
    """A later release has changed the schema."""


class DatabaseUnavailable(StoreError):
    """The database is down, unreachable or locked for now."""


class StorageFull(StoreError):
    """The database has no room for a write."""
