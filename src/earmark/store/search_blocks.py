"""What a search needs of each voiceprint, kept in blocks so that a million are read in seconds.

A row is a copy, of one length for each fingerprint. It goes when its voiceprint does. One that is
missing or damaged costs only time, since it can be made again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from earmark.errors import FormatError
from earmark.store.encryption import Cipher, unnamed
from earmark.store.schema import search_blocks as table

_SERIALS_PER_BLOCK = 128  # each enrolment rewrites one block
_BLOCKS_PER_PAGE = 64
_SERIAL = np.dtype("<i8")


class SearchRows(NamedTuple):
    """`rows` is (serials, bytes)."""

    serials: np.ndarray
    rows: np.ndarray


def rewrite_rows(
    connection: Connection, cipher: Cipher, changes: Mapping[tuple[str, int], bytes | None]
) -> None:
    """By fingerprint and serial. None removes a row."""
    by_block: dict[tuple[str, int], dict[int, bytes | None]] = defaultdict(dict)
    for (fingerprint, serial), row in changes.items():
        by_block[fingerprint, serial // _SERIALS_PER_BLOCK][serial] = row
    for (fingerprint, block), changed in by_block.items():
        this = (table.c.fingerprint == fingerprint) & (table.c.block == block)
        data = connection.scalar(table.delete().where(this).returning(table.c.data))
        old = _opened(cipher, fingerprint, block, data)
        rows = dict(zip(old.serials.tolist(), map(bytes, old.rows), strict=True)) if old else {}
        if kept := {serial: row for serial, row in (rows | changed).items() if row}:
            packed = np.array([len(kept), *kept], _SERIAL).tobytes() + b"".join(kept.values())
            data = cipher.encrypt(packed, unnamed(block), fingerprint)
            connection.execute(
                table.insert(), {"fingerprint": fingerprint, "block": block, "data": data}
            )


def read_rows(connection: Connection, cipher: Cipher, fingerprint: str) -> Iterator[SearchRows]:
    """A page at a time. A writer need not wait between pages."""
    own = select(table.c.block, table.c.data).where(table.c.fingerprint == fingerprint)
    page, after = own.order_by(table.c.block).limit(_BLOCKS_PER_PAGE), -1
    while blocks := connection.execute(page.where(table.c.block > after)).all():
        after = blocks[-1].block
        opened = (_opened(cipher, fingerprint, block, data) for block, data in blocks)
        if whole := list(filter(None, opened)):
            yield SearchRows(*map(np.concatenate, zip(*whole, strict=True)))


def encrypt_afresh(connection: Connection, old: Cipher, new: Cipher) -> None:
    for fingerprint, block in connection.execute(select(*table.c["fingerprint", "block"])).all():
        this = (table.c.fingerprint == fingerprint) & (table.c.block == block)
        data = connection.execute(select(table.c.data).where(this)).scalar_one()
        try:
            packed = old.decrypt(data, unnamed(block), fingerprint)
        except FormatError:
            connection.execute(table.delete().where(this))
            continue
        data = new.encrypt(packed, unnamed(block), fingerprint)
        connection.execute(table.update().where(this).values(data=data))


def _opened(cipher: Cipher, fingerprint: str, block: int, data: bytes | None) -> SearchRows | None:
    if data is None:
        return None
    try:
        packed = cipher.decrypt(data, unnamed(block), fingerprint)
        count = int(np.frombuffer(packed, _SERIAL, 1)[0])
        serials = np.frombuffer(packed, _SERIAL, count, _SERIAL.itemsize)
        rows = np.frombuffer(packed, np.uint8, offset=_SERIAL.itemsize + serials.nbytes)
        return SearchRows(serials, rows.reshape(count, -1))
    except (FormatError, ValueError):
        return None
