"""Run by `supervisor.store.database`, inside a transaction that it has opened."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
