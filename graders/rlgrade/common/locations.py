"""The assignment's files, and where this copy of the grader keeps its own."""

import importlib.util
import sys
from pathlib import Path

# Each part is one file of a submission. The values are the default points.
PARTS = {
    "envs": 8,
    "rollouts": 12,
    "planning": 10,
    "q_learning": 15,
    "function_approx": 5,
    "gradients": 15,
    "mean_estimation": 5,
    "estimators": 18,
    "reinforce": 12,
}
TORCH_PARTS = ("function_approx", "reinforce")  # Their probes need torch.

PACKAGE = Path(__file__).resolve().parent
# An installed package holds reference/ itself; a checkout has it two folders up.
ROOT = PACKAGE if (PACKAGE / "reference").is_dir() else PACKAGE.parents[1]
# In a handout, reference/ holds only core.py and the files that the course gives away.
REFERENCE = ROOT / "reference"
TEMPLATE = ROOT / "student_template"
# `rlgrade build` puts a ready key and the course's settings here.
BUNDLE = PACKAGE / "bundle"
IS_STAFF = (PACKAGE / "staff").is_dir()


def load_core() -> None:
    """Make `import core` give the grader's own copy."""
    path = REFERENCE / "core.py"
    if getattr(sys.modules.get("core"), "__file__", None) != str(path):
        spec = importlib.util.spec_from_file_location("core", path)
        assert spec and spec.loader
        sys.modules["core"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["core"])
