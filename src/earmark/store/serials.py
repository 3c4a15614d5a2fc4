"""The store's one counter, which numbers every change in the order of its commit."""

from sqlalchemy import Connection

from earmark.store.schema import state


def take_serials(connection: Connection, count: int) -> range:
    """Until this transaction ends, no other can take any: so even a count of 0 is a lock."""
    raised = state.update().values(serial=state.c.serial + count).returning(state.c.serial)
    last = connection.execute(raised).scalar_one()
    return range(last - count + 1, last + 1)
