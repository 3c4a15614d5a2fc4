"""The tables as they are today. A change here needs a migration, and a new VERSION.

Times are seconds since 1970.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from earmark.store.erasable import Erasable

VERSION = "2"
VERSION_TABLE = "earmark_version"

# In SQLite, only a key declared INTEGER is the row's own id.
_Serial = BigInteger().with_variant(Integer(), "sqlite")
# Names sort by code point in both databases.
_Name = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()

# One row. Every change to voiceprints or systems locks it, so serials rise in commit order.
state = Table(
    "earmark_state",
    metadata,
    Column("serial", BigInteger, nullable=False),
    Column("secret", LargeBinary, nullable=False),
    Column("seal", LargeBinary),  # the key record, if the store is encrypted
)

# A changed voiceprint is a new row with a new serial. With `removals`, that is a change feed.
voiceprints = Table(
    "earmark_voiceprints",
    metadata,
    Column("serial", _Serial, primary_key=True, autoincrement=False),
    Column("name", _Name, nullable=False, unique=True),
    Column("method", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("speech_seconds", Double, nullable=False),
    Column("created", Double, nullable=False),
    Column("updated", Double, nullable=False),
    Column("expires", Double, index=True),
    Column("consent", Text),
    Column("data", Erasable, nullable=False),
    # A population is the voiceprints of one fingerprint and band that have the lowest lots.
    # Those without pieces, as in format 1, have no band here and are drawn apart.
    Column("band", Text),
    Column("lot", BigInteger),
    Index("ix_earmark_voiceprints_population", "fingerprint", "band", "lot"),
    # This index alone answers a search by name, so that none reads the voiceprints.
    Column("sort_key", _Name),
    Column("folded", _Name),
    Index("ix_earmark_voiceprints_directory", "sort_key", "name", "folded", "expires"),
)

# What a search needs of the voiceprints whose serials fall in a block, to be read in bulk.
search_blocks = Table(
    "earmark_search_blocks",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("block", BigInteger, primary_key=True),
    Column("data", Erasable, nullable=False),
)

# A group exists for as long as it has a member.
memberships = Table(
    "earmark_memberships",
    metadata,
    Column("group", _Name, primary_key=True),
    Column("name", _Name, primary_key=True, index=True),
)

removals = Table(
    "earmark_removals",
    metadata,
    Column("serial", _Serial, primary_key=True, autoincrement=False),
    Column("removed", BigInteger, nullable=False),
)

systems = Table(
    "earmark_systems",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("serial", BigInteger, nullable=False),
    Column("data", Erasable, nullable=False),
)

# A row outlives its prompt, so that the prompts given for a name can be counted.
prompts = Table(
    "earmark_prompts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", _Name, nullable=False, index=True),
    Column("digits", Text, nullable=False),
    Column("used", Boolean, nullable=False, server_default=false()),
    Column("expires", Double, nullable=False, index=True),
)

# `data` is the attempt's state, with its templates. It is null once the voiceprint has changed.
attempts = Table(
    "earmark_attempts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("opener", _Name, nullable=False),
    Column("name", _Name, nullable=False, index=True),
    Column("purpose", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("deadline", Double, nullable=False),
    Column("erase_at", Double, nullable=False, index=True),
    Column("data", Erasable),
)

lockouts = Table(
    "earmark_lockouts",
    metadata,
    Column("name", _Name, primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("until", Double, nullable=False, index=True),
)

quotas = Table(
    "earmark_quotas",
    metadata,
    Column("actor", _Name, primary_key=True),
    Column("used", Integer, nullable=False),
    Column("until", Double, nullable=False),
)

keys = Table(
    "earmark_keys",
    metadata,
    Column("name", _Name, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
    Column("groups", JSON, nullable=False, server_default="[]"),
    Column("likeliest", Boolean, nullable=False, server_default=false()),
)

audit = Table(
    "earmark_audit",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("actor", _Name, nullable=False),
    Column("action", Text, nullable=False),
    Column("name", _Name, index=True),
    Column("outcome", Text, nullable=False),
    Column("reason", Text),
)
