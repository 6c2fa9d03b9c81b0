"""Shorter episodes that are still connected, and that end as the whole ones do.

A step is a NamedTuple with a `state` and a `next_state`, such as a Step or a Feedback.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from rlgrade.diff.shrink import cuts, without
from rlgrade.spec.check import Args

ENDING = ("next_state", "is_end")  # The fields that a cut episode's last step takes over.


def shorter_episodes(episodes: list[list[Any]]) -> Iterator[Args]:
    """Cut runs of steps out of a list of episodes. An episode that loses all of them goes."""
    for cut in cuts(sum(map(len, episodes))):
        places = itertools.count()
        kept = [[step for step in episode if next(places) not in cut] for episode in episodes]
        pairs = zip(kept, episodes, strict=True)
        yield dict(episodes=[_joined(steps, whole) for steps, whole in pairs if steps])


def shorter_episode(episode: list[Any]) -> Iterator[Args]:
    """Cut runs of steps out of one episode."""
    for cut in cuts(len(episode)):
        yield dict(episode=_joined(without(episode, cut), episode))


def without_loops(episode: list[Any]) -> Iterator[Args]:
    """Cut only what ends where it began, so that the episode can still happen in its MDP."""
    for cut in cuts(len(episode)):
        if episode[cut[0]].state == episode[cut[-1]].next_state:
            yield dict(episode=without(episode, cut))


def _joined(steps: list[Any], whole: list[Any]) -> list[Any]:
    """Lead each step to the next, and end as the whole episode does, finished or cut off.

    No state gains an action, so a script that pins SARSA's a′ down still does.
    """
    ending = {name: value for name, value in whole[-1]._asdict().items() if name in ENDING}
    inner = [step._replace(next_state=after.state) for step, after in itertools.pairwise(steps)]
    return [*inner, steps[-1]._replace(**ending)]
