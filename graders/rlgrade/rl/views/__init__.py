"""What `rlgrade diff` shows of agents and episodes: functions for `view=` and `shrink=`.

Only staff get this package.
"""

from rlgrade.rl.views.gradients import state_action_gradient
from rlgrade.rl.views.rollouts import rollout_step
from rlgrade.rl.views.shrinking import shorter_episode, shorter_episodes, without_loops
from rlgrade.rl.views.updates import model_update, table_update

__all__ = [
    "model_update",
    "rollout_step",
    "shorter_episode",
    "shorter_episodes",
    "state_action_gradient",
    "table_update",
    "without_loops",
]
