"""Finding all that can be reached in a graph."""

from collections.abc import Callable, Iterable
from typing import TypeVar, overload

Node = TypeVar("Node")


@overload
def follow(start: Iterable[Node], leads_to: Callable[[Node], set[Node]]) -> set[Node]: ...
@overload
def follow(
    start: Iterable[Node], leads_to: Callable[[Node], set[Node] | None]
) -> set[Node] | None: ...
def follow(start: Iterable[Node], leads_to: Callable[[Node], set[Node] | None]) -> set[Node] | None:
    """Find all that these lead to, themselves included. None stands for anything at all."""
    found = set(start)
    waiting = list(found)
    while waiting:
        if (others := leads_to(waiting.pop())) is None:
            return None
        waiting += others - found
        found |= others
    return found
