"""The first step at which an agent, or a rollout, parts from the reference's."""

import re

import numpy as np

from rlgrade.spec.check import Answer
from rlgrade.checks.agents import Feedback, Script, Setup, parameter_steps, q_tables
from rlgrade.checks.rollouts import watched_rollout
from rlgrade.judge.compare import agree, array, close_to_either
from rlgrade.diff import oracle
from rlgrade.diff.answers import side_by_side
from rlgrade.diff.arrays import NOISE, differing, direction, grids, number
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.model import Block, Grids, Row, Table, Text
from rlgrade.diff.smallest import FailingCase

# What a probe saw after each number of steps: of the student's agent, and of the reference's.
Looks = dict[int, tuple[np.ndarray, np.ndarray]]


def step_blocks(rerunner: Rerunner, failing: FailingCase) -> list[Block]:
    """Explain the first step that differs, if the case is played step by step."""
    probe, miss, args = failing.check.probe, failing.miss, failing.case.args
    if probe is watched_rollout:
        return _rollout(miss.got, miss.expected, miss.label)
    if probe not in (q_tables, parameter_steps):
        return []
    allowed = [miss.expected] + [failing.case.truth] * (failing.check.judge is close_to_either)
    # Where the contract allows two answers, follow the one that the student's is nearer to.
    looks = max((_looks(miss.got, each) for each in allowed), key=_agreement)
    if len(looks) < 2:
        return []
    if probe is q_tables:
        return _table_update(args["setup"], args["episodes"], looks)
    return _model_update(rerunner, args["setup"], args["episodes"], looks)


def _rollout(got: Answer, expected: Answer, label: str) -> list[Block]:
    """Name the step of the reference's rollout in which the first difference falls."""
    earlier = list(expected.values())[: list(expected).index(label)]
    if label.startswith("call "):
        step = f"step {sum(call.startswith('incorporate_feedback') for call in earlier)}"
    else:
        step = label if label.startswith("step ") else "last step"
    where = f" The reference's {step} is {expected[step]}." if step in expected else ""
    text = Text(f"First difference: {label}.{where}")
    return [text, *side_by_side(got, expected, label)]


def _looks(got: Answer, expected: Answer) -> Looks:
    """Pair the two answers up to their first difference."""
    looks: Looks = {}
    for label, value in expected.items():
        ours, theirs = array(got.get(label)), np.array(value, float)
        if ours is None or ours.shape != theirs.shape:
            return {}
        looks[int("".join(re.findall(r"\d+$", label)) or 0)] = ours, theirs
        if differing(ours, theirs).any():
            break
    return looks


def _agreement(looks: Looks) -> tuple[int, int]:
    return len(looks), -sum(int(differing(*pair).sum()) for pair in looks.values())


def _episode_at(script: Script, step: int) -> tuple[Script, list[Feedback]]:
    """Return the episodes before the one with this step, and that one up to the step."""
    place = 0
    while step > len(script[place]):
        step, place = step - len(script[place]), place + 1
    return script[:place], script[place][:step]


def _table_update(setup: Setup, script: Script, looks: Looks) -> list[Block]:
    *_, previous, now = looks
    fed = [step for episode in script for step in episode]
    earlier, episode = _episode_at(script, now)
    # An agent that averages learns a whole episode at its end, and SARSA is read only there.
    since = now - len(episode) if setup.learning_rate is None else previous
    wrong = differing(*looks[now])
    at = next((t for t in range(since, now) if wrong[_place(setup, fed[t])]), now - 1)
    place = _place(setup, fed[at])
    before = [float(table[place]) for table in looks[previous]]
    after = [float(table[place]) for table in looks[now]]
    visits = sum(step[:2] == fed[at][:2] for step in fed[since:now])
    if setup.learning_rate is not None:
        share = 1 - (1 - setup.learning_rate) ** visits
    else:
        old = sum(step[:2] == fed[at][:2] for e in earlier if e[-1].is_end for step in e)
        share = visits / (old + visits) if episode[-1].is_end else 0
    rows = _before_and_after(f"Q{fed[at][:2]}", before, after)
    if share:
        title = "Implied target" + f", averaged over {visits} visits" * (visits > 1)
        rows.append(_row(title, [b + (a - b) / share for b, a in zip(before, after, strict=True)]))
    blocks = _parting(at + 1, fed[at], rows)
    if now - since > 1 and share:
        blocks.append(
            Text(f"Q is read before step {since + 1} and after step {now}, which ends the episode.")
        )
    if not wrong[place]:
        blocks.append(Text("That pair is right. The difference is in one that was not just fed."))
    elif before[0] == after[0]:
        blocks.append(Text("The student's value did not change at all."))
    if not share:
        blocks.append(Text("The episode is not over, so no update is due."))
    return [*blocks, _heat_maps(f"Q after step {now}", setup, *looks[now])]


def _model_update(rerunner: Rerunner, setup: Setup, script: Script, looks: Looks) -> list[Block]:
    now = max(looks)
    episode = _episode_at(script, now)[1]
    step, (ours, theirs) = episode[-1], looks[now]
    totals = np.cumsum(list(looks.values()), axis=0)[-2:].reshape(4, -1)
    tables = np.array(rerunner.reference(oracle.model_tables, setup, totals.tolist()))
    values = [float(each[_place(setup, step)]) for each in tables]
    if setup.epsilon is None:
        # The step is proportional to G_0.
        table, entry = "π", f"π({step.action!r} | {step.state!r})"
        title, origin = "Implied G_0", 0.0
        right = sum(setup.discount**t * each.reward for t, each in enumerate(episode))
    else:
        # The step is proportional to target − Q.
        table, entry = "Q", f"Q{step[:2]}"
        title, origin = "Implied target", values[1]
        best = 0 if step.is_end else tables[1, setup.states.index(step.next_state)].max()
        right = step.reward + setup.discount * best
    rows = _before_and_after(entry, values[:2], values[2:])
    if np.linalg.norm(theirs) > NOISE:
        share = ours @ theirs / (theirs @ theirs)
        rows.append(_row(f"{title}, by projection", [origin + share * (right - origin), right]))
    return [
        *_parting(now, step, rows),
        _heat_maps(f"The model's {table} after step {now}", setup, *tables[2:]),
        grids(f"Change of the parameters at step {now}", {"Student": ours, "Reference": theirs}),
        *direction(ours, theirs),
    ]


def _place(setup: Setup, step: Feedback) -> tuple[int, int]:
    return setup.states.index(step.state), setup.actions.index(step.action)


def _row(title: str, pair: list[float]) -> Row:
    return Row([title, *map(number, pair)], not agree(pair[0], pair[1]))


def _before_and_after(entry: str, before: list[float], after: list[float]) -> list[Row]:
    return [_row(f"{entry} before", before), _row(f"{entry} after", after)]


def _parting(count: int, step: Feedback, rows: list[Row]) -> list[Block]:
    fed = ", ".join(f"{key}={value!r}" for key, value in step._asdict().items())
    return [
        Text(f"The first difference is at step {count}, which feeds {fed}."),
        Table(["", "Student", "Reference"], rows),
    ]


def _heat_maps(title: str, setup: Setup, ours: np.ndarray, theirs: np.ndarray) -> Grids:
    states, actions = list(map(repr, setup.states)), list(map(repr, setup.actions))
    arrays = {"Student": ours, "Reference": theirs}
    return grids(f"{title} (states down, actions across)", arrays, states, actions)
