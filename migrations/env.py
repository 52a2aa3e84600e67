"""Alembic's entry point. It migrates the connection that `store.database.upgrade` hands it, inside its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
