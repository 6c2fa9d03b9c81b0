"""A model-written solution: one step at a time, by the sign of its advantage."""

import torch


def clipped_loss(log_probs, old_log_probs, advantages, clip):
    total = torch.zeros(())
    for t in range(len(log_probs)):
        ratio = (log_probs[t] - old_log_probs[t].item()).exp()
        advantage = advantages[t].item()
        if advantage > 0:
            total = total - advantage * ratio.clamp(max=1 + clip)
        else:
            total = total - advantage * ratio.clamp(min=1 - clip)
    return total / len(log_probs)
