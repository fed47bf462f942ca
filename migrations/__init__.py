"""Alembic migrations, one tree for SQLite and Postgres. They import no application code."""
