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
    _give_lots()
    op.create_table(
        "earmark_search_blocks",
        Column("fingerprint", Text, primary_key=True),
        Column("block", BigInteger, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    name = Text().with_variant(Text(collation="C"), "postgresql")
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


def _give_lots() -> None:
    voiceprints = table("earmark_voiceprints", column("serial"), column("name"), column("lot"))
    connection = op.get_bind()
    named = connection.execute(select(voiceprints.c.serial, voiceprints.c.name))
    if lots := [{"at": serial, "lot": lot(name)} for serial, name in named]:
        connection.execute(
            voiceprints.update().where(voiceprints.c.serial == bindparam("at")), lots
        )
