"""Putting a check's truth, or its chances, in the form that the key stores."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from rlgrade.author.packing import packed
from rlgrade.common.errors import AuthorError
from rlgrade.judge.compare import BY_TOLERANCE, agree, close_to_either
from rlgrade.judge.frequencies import Event
from rlgrade.judge.verdict import judge_of
from rlgrade.spec.answers import Labelled, plain
from rlgrade.spec.check import Answer, Check


def stored_truth(check: Check, truth: Any, answer: Answer, tolerance: float) -> Any:
    if check.probe.is_random:
        return _chances(check, truth, answer, tolerance)
    if truth is None or judge_of(check) not in (*BY_TOLERANCE, close_to_either):
        packed(truth)  # A judge of one's own takes anything that students can unpickle.
        return truth
    labelled = plain(truth) if isinstance(truth, Labelled) else {"": plain(truth)}
    if labelled.keys() - answer.keys():
        raise AuthorError(f"{check.id}: its truth must be Labelled as the probe's answer is.")
    return labelled


def _chances(check: Check, given: Any, answer: Answer, tolerance: float) -> dict[str, float]:
    """Take a dict from results to chances, a list of such pairs, or the chances of 0, 1, 2, …"""
    listed = plain(list(given.items()) if isinstance(given, Mapping) else given)
    if not isinstance(listed, list):
        raise AuthorError(f"{check.id}: chances= must return a dict or a list, not {given!r:.80}.")
    chances: dict[Event, float] = defaultdict(float)
    for result, chance in listed if isinstance(listed[0], list) else enumerate(listed):
        if chance:
            # The judge cannot tell results apart that are within the tolerance of each other.
            alike = (event for event in chances if agree(result, event.value, tolerance))
            chances[next(alike, Event(result))] += chance
    total = math.fsum(chances.values())
    has_one_event_a_draw = all(len(events) == 1 for events in answer["draws"])
    if min(chances.values(), default=0) < 0 or (has_one_event_a_draw and abs(total - 1) > 1e-5):
        raise AuthorError(f"{check.id}: its chances must be 0 or more and sum to 1, not {total:g}.")
    # Rounding may leave what is certain a hair away from 1, where it would be tested as uncertain.
    return {event: 1.0 if chance > 1 - 1e-6 else chance for event, chance in chances.items()}
