"""The first tables."""

import os

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Text

revision = "1"
down_revision = None

_Serial = BigInteger().with_variant(Integer(), "sqlite")
_Name = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    state = op.create_table(
        "earmark_state",
        Column("serial", BigInteger, nullable=False),
        Column("secret", LargeBinary, nullable=False),
        Column("seal", LargeBinary),
    )
    op.create_table(
        "earmark_voiceprints",
        Column("serial", _Serial, primary_key=True, autoincrement=False),
        Column("name", _Name, nullable=False, unique=True),
        Column("method", Text, nullable=False),
        Column("fingerprint", Text, nullable=False),
        Column("speech_seconds", Double, nullable=False),
        Column("created", Double, nullable=False),
        Column("updated", Double, nullable=False),
        Column("expires", Double, index=True),
        Column("consent", Text),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "earmark_removals",
        Column("serial", _Serial, primary_key=True, autoincrement=False),
        Column("removed", BigInteger, nullable=False),
    )
    op.create_table(
        "earmark_systems",
        Column("fingerprint", Text, primary_key=True),
        Column("serial", BigInteger, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "earmark_prompts",
        Column("id", Text, primary_key=True),
        Column("name", _Name, nullable=False),
        Column("digits", Text, nullable=False),
        Column("expires", Double, nullable=False, index=True),
    )
    op.create_table(
        "earmark_lockouts",
        Column("name", _Name, primary_key=True),
        Column("failures", Integer, nullable=False),
        Column("until", Double, nullable=False, index=True),
    )
    op.create_table(
        "earmark_quotas",
        Column("actor", _Name, primary_key=True),
        Column("used", Integer, nullable=False),
        Column("until", Double, nullable=False),
    )
    op.create_table(
        "earmark_keys",
        Column("name", _Name, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        Column("scope", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("revoked", Double),
    )
    op.create_table(
        "earmark_audit",
        Column("id", _Serial, primary_key=True),
        Column("time", Double, nullable=False),
        Column("actor", _Name, nullable=False),
        Column("action", Text, nullable=False),
        Column("name", _Name, index=True),
        Column("outcome", Text, nullable=False),
        Column("reason", Text),
    )
    op.bulk_insert(state, [{"serial": 0, "secret": os.urandom(32)}])
