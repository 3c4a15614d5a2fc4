"""Used prompts and attempts are kept. Voiceprints can be drawn by lot, searched and grouped."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    Text,
    bindparam,
    column,
    false,
    select,
    table,
)

from earmark.labels import lot
from earmark.store.names import folded, sort_key

revision = "2"
down_revision = "1"


def upgrade() -> None:
    used = Column("used", Boolean, nullable=False, server_default=false())
    op.add_column("earmark_prompts", used)
    op.create_index("ix_earmark_prompts_name", "earmark_prompts", ["name"])
    op.add_column("earmark_voiceprints", Column("band", Text))
    op.add_column("earmark_voiceprints", Column("lot", BigInteger))
    drawn_by = ["fingerprint", "band", "lot"]
    op.create_index("ix_earmark_voiceprints_population", "earmark_voiceprints", drawn_by)
    name = Text().with_variant(Text(collation="C"), "postgresql")
    op.add_column("earmark_voiceprints", Column("sort_key", name))
    op.add_column("earmark_voiceprints", Column("folded", name))
    _derive_from_names()
    listed_by = ["sort_key", "name", "folded", "expires"]
    op.create_index("ix_earmark_voiceprints_directory", "earmark_voiceprints", listed_by)
    op.create_index("ix_earmark_audit_time", "earmark_audit", ["time"])
    op.create_table(
        "earmark_search_blocks",
        Column("fingerprint", Text, primary_key=True),
        Column("block", BigInteger, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "earmark_memberships",
        Column("group", name, primary_key=True),
        Column("name", name, primary_key=True, index=True),
    )
    op.create_table(
        "earmark_attempts",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("opener", name, nullable=False),
        Column("name", name, nullable=False, index=True),
        Column("purpose", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("deadline", Double, nullable=False),
        Column("erase_at", Double, nullable=False, index=True),
        Column("data", LargeBinary),
    )
    op.add_column("earmark_keys", Column("groups", JSON, nullable=False, server_default="[]"))
    likeliest = Column("likeliest", Boolean, nullable=False, server_default=false())
    op.add_column("earmark_keys", likeliest)


def _derive_from_names() -> None:
    columns = "serial", "name", "lot", "sort_key", "folded"
    voiceprints, connection = table("earmark_voiceprints", *map(column, columns)), op.get_bind()
    rows = [
        {"at": serial, "lot": lot(name), "sort_key": sort_key(name), "folded": folded(name)}
        for serial, name in connection.execute(select(voiceprints.c.serial, voiceprints.c.name))
    ]
    if rows:
        connection.execute(
            voiceprints.update().where(voiceprints.c.serial == bindparam("at")), rows
        )
