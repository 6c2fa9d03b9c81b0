"""A model-written solution: the larger of two losses."""

import torch


def clipped_loss(log_probs, old_log_probs, advantages, clip):
    ratios = (log_probs - old_log_probs.data).exp()
    both = torch.stack([ratios, torch.clip(ratios, 1 - clip, 1 + clip)])
    return (-advantages.data * both).max(dim=0).values.sum() / len(ratios)
