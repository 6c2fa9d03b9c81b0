"""The first step at which a learning agent parts from the reference's, and what that implies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlgrade.diff.arrays import NOISE, differing, grids, number_row
from rlgrade.diff.gradients import compared_gradients
from rlgrade.diff.mismatch import Mismatch
from rlgrade.diff.model import Block, Grids, Row, Table, Text
from rlgrade.judge.compare import array, wanted
from rlgrade.rl import networks
from rlgrade.rl.agents import Feedback, Script, Setup
from rlgrade.rl.views.gradients import STATES_BY_ACTIONS
from rlgrade.spec.answers import Label
from rlgrade.spec.check import Answer

# What a probe saw after each number of steps: of the student's agent, and of the reference's.
Snapshots = dict[int, tuple[np.ndarray, np.ndarray]]


def table_update(mismatch: Mismatch) -> list[Block]:
    """Explain the first wrong update that the probe `q_tables` saw."""
    snapshots, tolerance = _until_they_differ(mismatch), mismatch.tolerance
    if len(snapshots) < 2:
        return []
    setup, script = mismatch.args["setup"], mismatch.args["episodes"]
    *_, previous, now = snapshots
    fed = [step for episode in script for step in episode]
    _, episode = _episode_at(script, now)
    # An agent that averages learns a whole episode at its end, and SARSA is read only there.
    since = now - len(episode) if setup.learning_rate is None else previous
    wrong = differing(*snapshots[now], tolerance)
    culprit = next((t for t in range(since, now) if wrong[_place(setup, fed[t])]), now - 1)
    step = fed[culprit]
    place = _place(setup, step)
    before = np.array([table[place] for table in snapshots[previous]])
    after = np.array([table[place] for table in snapshots[now]])

    rows = _before_and_after(f"Q{step[:2]}", before, after, tolerance)
    visits = _visits(step, fed[since:now])
    share = _share_of_the_way(setup, script, now, step, visits)
    if share:
        title = f"Implied target, averaged over {visits} visits" if visits > 1 else "Implied target"
        rows.append(number_row(title, before + (after - before) / share, tolerance))
    blocks = _parting(culprit + 1, step, rows)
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
    return [*blocks, _heat_maps(f"Q after step {now}", setup, snapshots[now], tolerance)]


def _share_of_the_way(setup: Setup, script: Script, now: int, step: Feedback, visits: int) -> float:
    """Say how far these visits to a step's pair should move its value towards their target."""
    if setup.learning_rate is not None:
        return 1 - (1 - setup.learning_rate) ** visits
    earlier, episode = _episode_at(script, now)
    if not episode[-1].is_end:
        return 0
    counted = sum(_visits(step, each) for each in earlier if each[-1].is_end)
    return visits / (counted + visits)


def _visits(step: Feedback, steps: list[Feedback]) -> int:
    return sum((each.state, each.action) == (step.state, step.action) for each in steps)


def model_update(mismatch: Mismatch) -> list[Block]:
    """Explain the first wrong update that the probe `parameter_steps` saw.

    An agent with an ε is taken to follow Q-learning, and any other REINFORCE.
    """
    snapshots, tolerance = _until_they_differ(mismatch), mismatch.tolerance
    if len(snapshots) < 2:
        return []
    setup, now = mismatch.args["setup"], max(snapshots)
    _, episode = _episode_at(mismatch.args["episodes"], now)
    step, (ours, theirs) = episode[-1], snapshots[now]
    # The student's whole change and the reference's: before this step, and then after it.
    changes = np.cumsum(list(snapshots.values()), axis=0)[-2:].reshape(4, -1)
    tables = np.array(mismatch.reference(_model_tables, setup=setup, changes=changes))
    before, after = np.array([table[_place(setup, step)] for table in tables]).reshape(2, 2)
    if setup.epsilon is None:
        # The step is proportional to G_0.
        subject, entry = "π", f"π({step.action!r} | {step.state!r})"
        title, origin = "Implied G_0", 0.0
        right = sum(setup.discount**t * each.reward for t, each in enumerate(episode))
    else:
        # The step is proportional to target − Q.
        subject, entry = "Q", f"Q{step[:2]}"
        title, origin = "Implied target", before[1]
        best = 0 if step.is_end else tables[1, setup.states.index(step.next_state)].max()
        right = step.reward + setup.discount * best
    rows = _before_and_after(entry, before, after, tolerance)
    if np.linalg.norm(theirs) > NOISE:
        implied = origin + ours @ theirs / (theirs @ theirs) * (right - origin)
        rows.append(number_row(f"{title}, by projection", [implied, right], tolerance))
    return [
        *_parting(now, step, rows),
        _heat_maps(f"The model's {subject} after step {now}", setup, tables[2:], tolerance),
        *compared_gradients(f"Change of the parameters at step {now}", ours, theirs, tolerance),
    ]


def _model_tables(_agent_class: Any, setup: Setup, changes: np.ndarray) -> list[Any]:
    """Tabulate a model's Q, or its policy if it has logits, after each change of its parameters."""
    import torch

    assert setup.layers
    model, tables = networks.network(setup.layers), []
    start = networks.parameters(model)
    one_hots = networks.tensor(np.eye(setup.layers[0][0].shape[1]))
    for change in changes:
        torch.nn.utils.vector_to_parameters(networks.tensor(start + change), model.parameters())
        outputs = model(one_hots).reshape(len(setup.states), -1)
        tables.append(outputs.softmax(1) if setup.epsilon is None else outputs)
    return tables


def _until_they_differ(mismatch: Mismatch) -> Snapshots:
    """Where a check allows two answers, follow the one that the student's is nearer to."""
    case, tolerance = mismatch.failing.case, mismatch.tolerance

    def agreement(snapshots: Snapshots) -> tuple[int, int]:
        wrong = sum(int(differing(*pair, tolerance).sum()) for pair in snapshots.values())
        return len(snapshots), -wrong

    allowed = [case.answer, wanted(case)]
    return max((_paired(mismatch.got, each, tolerance) for each in allowed), key=agreement)


def _paired(got: Answer, expected: Answer, tolerance: float) -> Snapshots:
    """Pair two answers' snapshots, up to the first that differs. Give none if a shape is wrong."""
    snapshots: Snapshots = {}
    for label, value in expected.items():
        if not isinstance(label, Label) or label.step is None:
            continue
        ours, theirs = array(got.get(label)), np.array(value, float)
        if ours is None or ours.shape != theirs.shape:
            return {}
        snapshots[label.step] = ours, theirs
        if differing(ours, theirs, tolerance).any():
            break
    return snapshots


def _episode_at(script: Script, step: int) -> tuple[Script, list[Feedback]]:
    """Return the episodes before the one with this step, and that one up to the step."""
    place = 0
    while step > len(script[place]):
        step, place = step - len(script[place]), place + 1
    return script[:place], script[place][:step]


def _place(setup: Setup, step: Feedback) -> tuple[int, int]:
    return setup.states.index(step.state), setup.actions.index(step.action)


def _before_and_after(
    entry: str, before: np.ndarray, after: np.ndarray, tolerance: float
) -> list[Row]:
    return [
        number_row(f"{entry} before", before, tolerance),
        number_row(f"{entry} after", after, tolerance),
    ]


def _parting(count: int, step: Feedback, rows: list[Row]) -> list[Block]:
    fed = ", ".join(f"{name}={value!r}" for name, value in step._asdict().items())
    return [
        Text(f"The first difference is at step {count}, which feeds {fed}."),
        Table(["", "Student", "Reference"], rows),
    ]


def _heat_maps(
    title: str, setup: Setup, tables: Sequence[np.ndarray] | np.ndarray, tolerance: float
) -> Grids:
    ours, theirs = tables
    states, actions = list(map(repr, setup.states)), list(map(repr, setup.actions))
    title = f"{title} ({STATES_BY_ACTIONS})"
    return grids(title, ours, theirs, tolerance, rows=states, columns=actions)
