"""Prompts stay after their use, to be counted by name. Voiceprints can be drawn by lot."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text, bindparam, column, false, select, table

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


def _give_lots() -> None:
    voiceprints = table("earmark_voiceprints", column("serial"), column("name"), column("lot"))
    connection = op.get_bind()
    named = connection.execute(select(voiceprints.c.serial, voiceprints.c.name))
    if lots := [{"at": serial, "lot": lot(name)} for serial, name in named]:
        connection.execute(
            voiceprints.update().where(voiceprints.c.serial == bindparam("at")), lots
        )
