"""Alembic runs this, within the transaction that `versioning` opened."""

from alembic import context

from earmark.store.schema import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()
