"""Prompts stay after their use, to be counted by name."""

from alembic import op
from sqlalchemy import Boolean, Column, false

revision = "2"
down_revision = "1"


def upgrade() -> None:
    used = Column("used", Boolean, nullable=False, server_default=false())
    op.add_column("earmark_prompts", used)
    op.create_index("ix_earmark_prompts_name", "earmark_prompts", ["name"])
