"""The schema, transactions, and a database that is down, full or not ours."""

import math
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import event, inspect

from asktell.campaign.editing import Edit
from asktell.store import backends, experiments, keys, tables
from asktell.store.batching import Job
from asktell.store.database import Database
from asktell.store.errors import ForeignDatabase, NewerDatabase
from asktell.store.schema import VERSION_TABLE, open_database
from tests.support.lab import problem
from tests.support.servers import wait_until


def execute(database, *statements):
    with database.connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def test_the_migrations_build_the_tables_that_the_code_uses(server):
    with server.service.database.connect() as connection:
        options = {"version_table": VERSION_TABLE, "compare_server_default": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


@pytest.mark.parametrize(
    ("table", "refusal"), [("alembic_version", ForeignDatabase), (VERSION_TABLE, NewerDatabase)]
)
def test_a_foreign_or_newer_database_is_left_untouched(database_url, tmp_path, table, refusal):
    def contents():
        with closing(Database(database_url)) as database, database.connect() as connection:
            names = inspect(connection).get_table_names()
        return names, {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    with closing(Database(database_url)) as database:
        execute(
            database,
            f"CREATE TABLE {table} (version_num TEXT)",
            f"INSERT INTO {table} VALUES ('9999')",
        )
    before = contents()
    with pytest.raises(refusal, match="untouched"):
        open_database(database_url)
    assert contents() == before


def test_a_file_that_is_no_database_is_left_untouched(tmp_path):
    file = tmp_path / "results.csv"
    file.write_text("x,y\n" * 100)
    with pytest.raises(ForeignDatabase):
        open_database(f"sqlite:///{file}")
    assert file.read_text() == "x,y\n" * 100


def test_writes_that_wait_together_share_a_commit_and_fail_alone(database_url, cleanup):
    database = cleanup.enter_context(closing(open_database(database_url)))
    commits, started, release = [], threading.Event(), threading.Event()
    event.listen(database.backend.engine, "commit", commits.append)

    def add(name):
        def work(connection):
            keys.add(connection, name, name, "viewer", [])
            if name == "first":
                started.set()
                release.wait()
            if name == "bad":
                keys.add(connection, name, name, "viewer", [])

        database.write(work)

    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(add, "first")
        started.wait()
        rest = [threads.submit(add, name) for name in ("a", "bad", "b")]
        wait_until(lambda: database._writes.waiting("") == 3)
        release.set()
    assert [bool(each.exception()) for each in (first, *rest)] == [False, False, True, False]
    assert len(commits) == 2
    with database.connect() as connection:
        assert {key.name for key in keys.page(connection, 0, 9)} == {"first", "a", "b"}


def test_edits_that_share_a_lock_see_each_other_and_survive_a_failure(database_url, cleanup):
    database = cleanup.enter_context(closing(open_database(database_url)))
    database.write(lambda connection: experiments.add(connection, "e", "{}", {}))
    with database.connect() as connection:
        before = experiments.find(connection, "e")

    def fail(connection):
        Edit(connection, "e")
        raise ValueError

    def grow(edit):
        edit.change(pool_size=edit.experiment.pool_size + 1)

    def edit(work):
        return lambda connection: Edit(connection, "e").apply(work)

    follows = edit(lambda edit: edit.directly_follows(before))
    jobs = [Job(work) for work in (fail, follows, follows, edit(grow), edit(grow))]
    database._commit_together(lambda: jobs)
    assert [job.future.result() for job in jobs[1:3]] == [True, False]
    after = database.write(edit(lambda edit: edit.experiment))
    assert (after.pool_size, after.revision) == (2, 3)


def test_sqlite_syncs_every_commit_and_keeps_its_log_short(new_database, start_server, monkeypatch):
    monkeypatch.setattr(backends, "WAL_BYTES", 100_000)
    server = start_server(new_database("sqlite"))
    experiment = server.lab.create()
    for i in range(40):
        experiment.tell_points([{"x": i / 40}], lambda x: x)
    database = server.service.database
    assert Path(f"{database.backend.path}-wal").stat().st_size < 300_000
    with database.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_full_disk_gives_a_clear_error_and_no_damage(start_server, database_url, database_kind):
    server = start_server(database_url)
    database, experiment = server.service.database, server.lab.create()
    point = experiment.ask_one()
    result = {"id": point["id"], "values": {"y": 1}, "metadata": {"trace": "x" * 50_000}}

    def stop_growth(connection: sqlite3.Connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    if database_kind == "sqlite":
        event.listen(database.backend.engine, "checkout", stop_growth)
    else:
        execute(
            database,
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN RAISE disk_full; END'",
            "CREATE TRIGGER no_room BEFORE INSERT ON history EXECUTE FUNCTION no_room()",
        )
    refusal = experiment.refused("tell", result)
    assert (refusal.status, refusal.code) == (507, "storage_full")
    assert experiment.observations() == [point]

    if database_kind == "sqlite":
        event.remove(database.backend.engine, "checkout", stop_growth)
        database.close()
    else:
        execute(database, "DROP FUNCTION no_room CASCADE")
    assert experiment.post("tell", result)["observations"][0]["status"] == "measured"


def cut_connections(server):
    with closing(Database(server.database_url)) as other:
        execute(
            other,
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE"
            " application_name = current_setting('application_name')"
            " AND pid <> pg_backend_pid()",
        )


def test_a_connection_that_dies_in_use_costs_one_503(start_server, new_database, monkeypatch):
    monkeypatch.setattr(backends, "IDLE_SECONDS", math.inf)
    server = start_server(new_database("postgres"))
    experiment, epoch = server.lab.create(), server.service.database.epoch
    cut_connections(server)
    assert experiment.refused("ask").code == "database_unavailable"
    assert server.service.database.epoch > epoch, "The server may come back with other contents"
    assert experiment.ask_one()["status"] == "approximated"


def test_postgres_going_away_gives_503_until_it_returns(start_server, new_database, monkeypatch):
    monkeypatch.setattr(backends, "IDLE_SECONDS", 0)
    server = start_server(new_database("postgres"))
    lab, database = server.lab, server.service.database
    experiment = lab.create()
    point = experiment.ask_one()

    cut_connections(server)
    assert experiment.observations() == [point], "A connection that died while idle costs nothing"

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def refuse(_dialect, _record, _arguments, options):
            unreachable = {"host": "127.0.0.1", "port": closed.getsockname()[1]}
            return database.backend.engine.dialect.connect(**options | unreachable)

        event.listen(database.backend.engine, "do_connect", refuse)
        cut_connections(server)
        for response in (experiment.send("ask"), lab.http.get("/readyz")):
            assert problem(response).code == "database_unavailable"
            assert response.headers["Retry-After"]
        assert lab.http.get("/healthz").is_success
        event.remove(database.backend.engine, "do_connect", refuse)
    assert experiment.tell(point, y=1)["status"] == "measured"
