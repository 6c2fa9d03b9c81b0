"""The policy loss of proximal policy optimization."""

import torch


def clipped_loss(
    log_probs: torch.Tensor, old_log_probs: torch.Tensor, advantages: torch.Tensor, clip: float
) -> torch.Tensor:
    """Return the loss to minimize, as a tensor of shape ().

        −mean_t min(ρ_t A_t, clamp(ρ_t, 1 − clip, 1 + clip) A_t),  where ρ_t = π / π_old

    The gradient must flow into `log_probs` alone, even if the other two require one. Use the
    advantages as they are.

    Args:
        log_probs: (T,) log π(a_t | s_t), for T ≥ 1. They may be so low that their `exp` is 0.
        old_log_probs: (T,) the same under the policy that took the actions.
        advantages: (T,) A_t.
        clip: between 0 and 1.
    """
    ratios = torch.exp(log_probs - old_log_probs.detach())
    advantages = advantages.detach()
    clipped = ratios.clamp(1 - clip, 1 + clip)
    return -torch.minimum(ratios * advantages, clipped * advantages).mean()
