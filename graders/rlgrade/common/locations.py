"""Where this copy of the grader keeps its files."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# In a handout or an autograder, the assignment that `rlgrade build` packed.
BUNDLE = PACKAGE / "bundle"
# The assignment that comes with rlgrade lies beside the package in a checkout, and in it if
# installed.
_GRADERS = PACKAGE / "bundled" / "graders" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
DEFAULT_ASSIGNMENT = _GRADERS / "policy_gradients"
IS_STAFF = (PACKAGE / "author").is_dir()  # A handout has only what students need.
