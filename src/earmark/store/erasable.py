"""A column whose bytes are really gone from an SQLite file once their row is deleted.

`secure_delete` alone does not do that: when SQLite rebalances its tree, it can leave a stale copy
of a row in the unused part of a page. But only a row's first bytes, less than a page, are in the
tree. The rest are on overflow pages, which never move and are zeroed when freed. So pages are
small, and a page of zeros goes first.
"""

from sqlalchemy import Dialect, LargeBinary, TypeDecorator

PAGE_BYTES = 512


class Erasable(TypeDecorator[bytes]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return None if value is None else bytes(_padding(dialect)) + value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value[_padding(dialect) :]


def _padding(dialect: Dialect) -> int:
    return PAGE_BYTES if dialect.name == "sqlite" else 0
