"""Plain data as JSON, which is safe to read from a process that cannot be trusted.

What JSON has no form for travels as an object whose one key is a tag.
"""

import json
from typing import Any

from rlgrade.spec.answers import Call, Opaque, TupleItems, frozen

PAIRS, SET, COMPLEX, CALL, OPAQUE = "\0pairs", "\0set", "\0complex", "\0call", "\0opaque"
TUPLE = "\0tuple"
SCALARS = {float, int, str, bool, type(None)}
CONTAINERS = (list, tuple, dict, set, frozenset)
MAX_DEPTH = 200  # Judging and showing take two of Python's 1,000 frames for each level.


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(_tagged(message)).encode()


def decode(line: bytes | bytearray) -> dict[str, Any]:
    """Read a message. Raise RecursionError if it is nested too deeply to be compared and shown."""
    message = json.loads(line, object_hook=_untagged)
    if not isinstance(message, dict):
        raise ValueError("This is no message.")
    if line.count(b"[") + line.count(b"{") > MAX_DEPTH and _depth(message) > MAX_DEPTH:
        raise RecursionError
    return message


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, CONTAINERS)]:
        depth += 1
        values = [each.values() for each in level if isinstance(each, dict)]
        level = [item for items in level + values for item in items]
    return depth


def _tagged(value: Any) -> Any:
    if isinstance(value, TupleItems):
        return {TUPLE: _tagged(list(value))}
    if isinstance(value, list | tuple):
        return value if SCALARS.issuperset(map(type, value)) else list(map(_tagged, value))
    if isinstance(value, dict):
        if all(isinstance(key, str) and not key.startswith("\0") for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        return {PAIRS: _tagged(list(value.items()))}
    if isinstance(value, set | frozenset):
        return {SET: _tagged(list(value))}
    if isinstance(value, complex):
        return {COMPLEX: [value.real, value.imag]}
    if isinstance(value, Call):
        return {CALL: [value.name, value.fields]}
    return {OPAQUE: str(value)} if isinstance(value, Opaque) else value


def _untagged(found: dict[str, Any]) -> Any:
    if PAIRS in found:
        return {frozen(key): item for key, item in found[PAIRS]}
    if TUPLE in found:
        return TupleItems(found[TUPLE])
    if SET in found:
        return set(map(frozen, found[SET]))
    if COMPLEX in found:
        return complex(*found[COMPLEX])
    if CALL in found:
        name, fields = found[CALL]
        return Call(str(name), {key: str(text) for key, text in dict(fields).items()})
    return Opaque(found[OPAQUE]) if OPAQUE in found else found
