"""Plain data as JSON, which is safe to read from a process that cannot be trusted.

What JSON has no form for travels as an object whose one key is a tag.
"""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from rlgrade.spec.answers import SCALARS, Call, Opaque, TupleItems, frozen

PAIRS, SET, COMPLEX, CALL, OPAQUE = "\0pairs", "\0set", "\0complex", "\0call", "\0opaque"
TUPLE = "\0tuple"
DEPTH_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)])
MAX_DEPTH = 200  # Judging and showing take two of Python's 1,000 frames for each level.


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(_tagged(message)).encode()


def decode(line: bytes | bytearray) -> dict[str, Any]:
    """Read a message. Raise RecursionError if it is nested too deeply to be compared and shown."""
    message = _DECODER.decode(line.decode())
    if not isinstance(message, dict):
        raise ValueError("This is no message.")
    if line.count(b"[") + line.count(b"{") > MAX_DEPTH and _depth(line) > MAX_DEPTH:
        raise RecursionError
    return message


def _depth(line: bytes | bytearray) -> int:
    """Count how deep the brackets of valid JSON go. Walking the data would take far longer."""
    unescaped = line.replace(rb"\\", b"").replace(rb"\"", b"")
    outside_text = np.frombuffer(b"".join(unescaped.split(b'"')[::2]), np.uint8)
    return int(DEPTH_STEPS[outside_text].cumsum().max())


def _tagged(value: Any) -> Any:
    if isinstance(value, TupleItems):
        return {TUPLE: _tagged(list(value))}
    if isinstance(value, list | tuple):
        return value if _needs_no_tag(value) else list(map(_tagged, value))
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


def _needs_no_tag(items: Sequence[Any]) -> bool:
    """Tell, a whole level at a time, whether these are only scalars and lists of such."""
    kinds = set(map(type, items))
    return _needs_no_tag(list(chain.from_iterable(items))) if kinds == {list} else kinds <= SCALARS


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


_DECODER = json.JSONDecoder(object_hook=_untagged)
