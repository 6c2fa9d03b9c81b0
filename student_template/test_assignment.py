"""Runs the visible checks under pytest. `pytest -k NAME` runs some of them."""

from rlgrade.pytest_checks import test_check, verdict

__all__ = ["test_check", "verdict"]
