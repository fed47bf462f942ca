"""Opens a database and brings its schema up to date, unless it is not ours to change."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect

from asktell.store.database import Database, translated_errors
from asktell.store.errors import ForeignDatabase, NewerDatabase

# Not Alembic's default, so that another application's version is never taken for ours.
VERSION_TABLE = "asktell_version"


def open_database(url: str) -> Database:
    """Any number of processes may call this at once: one migrates while the others wait."""
    database = Database(url)
    try:
        with database.connect() as connection, database.backend.migrating(connection):
            if not is_current(connection):
                command.upgrade(alembic_config(connection), "head")
        with translated_errors():
            database.backend.after_migration()
    except BaseException:
        database.close()
        raise
    return database


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", "asktell.migrations:.")
    return config


def is_current(connection: Connection) -> bool:
    """False for a database that is empty or older. Raises for one that must be left alone."""
    tables = inspect(connection).get_table_names()
    if tables and VERSION_TABLE not in tables:
        raise ForeignDatabase(
            f"This is not an asktell database: it has other tables, such as {tables[0]!r}. "
            "It was left untouched. Give asktell an empty database of its own."
        )
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    version = context.get_current_revision()
    scripts = ScriptDirectory.from_config(alembic_config(connection))
    if version and version not in {script.revision for script in scripts.walk_revisions()}:
        raise NewerDatabase(
            f"This database comes from a newer release of asktell (schema {version}). "
            "It was left untouched. Upgrade asktell to use it."
        )
    return version == scripts.get_current_head()
