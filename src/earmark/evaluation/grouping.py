"""Split work so that nothing which shares a file is parted."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def linked_groups(
    items: Sequence[Item], links: Callable[[Item], Sequence[str]]
) -> list[list[Item]]:
    """Items that share a link, directly or through others, in the order of their first member."""
    parents: dict[str, str] = {}

    def root(link: str) -> str:
        while (parent := parents.setdefault(link, link)) != link:
            parents[link] = parents[parent]  # halves the path for the next search
            link = parents[link]
        return link

    for item in items:
        first, *others = links(item)
        for other in others:
            parents[root(other)] = root(first)
    groups = defaultdict(list)
    for item in items:
        groups[root(links(item)[0])].append(item)
    return list(groups.values())
