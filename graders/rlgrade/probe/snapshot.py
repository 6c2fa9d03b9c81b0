"""Remembering what is in some modules, and putting it back."""

import contextlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

ABSENT = object()
IMMUTABLE_CLASS = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


class Table:
    """A dict or a class's attributes, with a copy. Values are compared only by identity."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        # A subclass's own methods may check, warn or compute, so they are passed by.
        self.kind: Any = OrderedDict if issubclass(type(owner), OrderedDict) else dict
        is_class = issubclass(type(owner), type)
        self.items = vars(owner).items() if is_class else self.kind.items(owner)
        self.live = vars(owner).values() if is_class else self.kind.values(owner)
        self.put = setattr if is_class else self.kind.__setitem__
        self.drop = delattr if is_class else self.kind.__delitem__
        self.save(self.now())

    def now(self) -> dict[Any, Any]:
        return dict(self.items)

    def save(self, contents: dict[Any, Any]) -> None:
        self.saved, self.values = contents, contents.values()

    def keep_changes_since(self, before: dict[Any, Any]) -> None:
        now = self.now()
        kept = {key: value for key, value in self.saved.items() if key in now or key not in before}
        new = {key: value for key, value in now.items() if before.get(key, ABSENT) is not value}
        self.save(kept | new)

    def restore(self) -> None:
        now = self.now()
        for key in now.keys() - self.saved.keys():
            self.drop(self.owner, key)
        for key, value in self.saved.items():
            if now.get(key, ABSENT) is not value:
                self.put(self.owner, key, value)
        self.save(self.now())  # The order may have changed.


class Items:
    """A list or a set, with a copy."""

    def __init__(self, owner: Any) -> None:
        self.owner = self.live = owner
        self.save(self.now())

    def now(self) -> list[Any]:
        return list(self.owner)

    def save(self, contents: list[Any]) -> None:
        self.saved = self.values = contents

    def keep_changes_since(self, before: list[Any]) -> None:
        known = set(map(id, before))
        new = [item for item in self.now() if id(item) not in known]
        self.save(self.now() if before is self.saved else self.saved + new)

    def restore(self) -> None:
        if type(self.owner) is list:
            self.owner[:] = self.saved
        else:
            self.owner.clear()
            self.owner.update(self.saved)
        self.save(self.now())


class Snapshot:
    """Covers modules, the classes and objects in them, and the dicts, lists and sets of either."""

    def __init__(self) -> None:
        self.places: dict[int, Table | Items] = {}
        self.modules: dict[str, Table] = {}

    def add(self, name: str, module: ModuleType) -> None:
        self.modules[name] = self.places[id(vars(module))] = Table(vars(module))
        for value in self.modules[name].values:
            if self._add_if_container(value):
                continue
            if (attributes := _attributes_of(value)) is not None and id(
                attributes
            ) not in self.places:
                table = self.places[id(attributes)] = Table(attributes)
                for inner in table.values:
                    self._add_if_container(inner)

    def _add_if_container(self, value: Any) -> bool:
        kind = type(value)  # `isinstance` would ask the value, which may be a proxy that warns.
        if kind is not list and kind is not set and not issubclass(kind, dict):
            return False
        if id(value) not in self.places:
            self.places[id(value)] = Table(value) if issubclass(kind, dict) else Items(value)
        return True

    def changed(self) -> list[Table | Items]:
        return [
            place
            for place in self.places.values()
            if len(place.live) != len(place.values) or not all(map(is_, place.live, place.values))
        ]

    def replaced_in_modules(self) -> Iterable[tuple[str, Any]]:
        """Yield the name and the present value of each attribute of a module that has a new one."""
        for table in self.modules.values():
            if not all(map(is_, table.live, table.values)):
                for key, value in table.saved.items():
                    if table.owner.get(key, ABSENT) is not value:
                        yield key, table.owner.get(key)

    @contextlib.contextmanager
    def keeping_changes(self) -> Iterator[None]:
        """Make what changes meanwhile part of the snapshot, but not what has changed before."""
        before: dict[Any, Any] = {place: place.now() for place in self.changed()}
        try:
            yield
        finally:
            for place in self.changed():
                place.keep_changes_since(before.get(place, place.saved))

    def restore(self) -> None:
        for place in self.changed():
            place.restore()


def _attributes_of(value: Any) -> Any:
    """Return a class, or an object's dict, if it has attributes that can be changed."""
    kind = type(value)
    if issubclass(kind, type):
        return None if value.__flags__ & IMMUTABLE_CLASS else value
    if kind is FunctionType or issubclass(kind, ModuleType) or not kind.__dictoffset__:
        return None
    with contextlib.suppress(AttributeError):
        attributes = object.__getattribute__(value, "__dict__")
        return attributes if type(attributes) is dict else None
    return None
