"""The step at which a rollout parts from the reference's."""

from rlgrade.diff.mismatch import Mismatch
from rlgrade.diff.model import Block, Text
from rlgrade.spec.answers import Call, subject_of
from rlgrade.spec.check import Answer


def rollout_step(mismatch: Mismatch) -> list[Block]:
    """Name the reference's step in which the first difference falls.

    The answer holds a Spy's first calls, under Labels whose subject is "call", and what
    `read_episode` finds in the episode.
    """
    said = f"First difference: {mismatch.label}."
    if step := _step_label(mismatch.expected, mismatch.label):
        said += f" The reference's {step} is {mismatch.expected[step]}."
    return [Text(said), *mismatch.usual()]


def _step_label(expected: Answer, wrong: str) -> str | None:
    names = {label: value.name for label, value in expected.items() if isinstance(value, Call)}
    if names.get(wrong) == "Step":
        return wrong
    if subject_of(wrong) != "call":  # A count or the last call is wrong, which shows at the end.
        return next((label for label in reversed(names) if names[label] == "Step"), None)
    earlier = list(names.values())[: list(names).index(wrong)]
    steps = [label for label in names if subject_of(label) == "step"]
    finished = earlier.count("incorporate_feedback")
    return steps[finished] if finished < len(steps) else None
