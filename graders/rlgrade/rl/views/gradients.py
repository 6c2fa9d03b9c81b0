"""The usual view of a gradient, with a title that names its rows and columns."""

from rlgrade.diff.gradients import gradient_view
from rlgrade.diff.mismatch import Mismatch
from rlgrade.diff.model import Block

STATES_BY_ACTIONS = "states down, actions across"


def state_action_gradient(mismatch: Mismatch) -> list[Block]:
    """Show a gradient with respect to a table, such as a tabular policy's logits."""
    return gradient_view(mismatch.rerunner, mismatch.failing, STATES_BY_ACTIONS)
