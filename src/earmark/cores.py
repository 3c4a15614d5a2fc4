"""How many cores there are to work on."""

from functools import cache


@cache
def core_count() -> int:
    from loky import cpu_count  # it heeds a container's quota, but loads slowly

    return int(cpu_count())
