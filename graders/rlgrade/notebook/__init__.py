"""Checking in a notebook. The kernel only keeps its cells, and a checker process judges them."""

from rlgrade.notebook.kernel import check, experiment

__all__ = ["check", "experiment"]
