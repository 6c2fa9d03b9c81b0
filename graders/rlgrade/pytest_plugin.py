"""Gives pytest `--assignment`, and lets it check a folder that lacks the handout's test file."""

from pathlib import Path

import pytest

from rlgrade.common.locations import BUNDLE, DEFAULT_ASSIGNMENT, PACKAGE

assignment_folder: Path | None = None  # For pytest_checks.py, which needs it on import.


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--assignment", metavar="DIR", type=Path, help="rlgrade's assignment to check."
    )


def pytest_configure(config: pytest.Config) -> None:
    global assignment_folder
    assignment_folder = config.getoption("assignment") or _handout_s_own(config.rootpath)
    folder = config.invocation_params.dir
    is_plain_run = config.args_source == config.ArgsSource.INVOCATION_DIR
    if is_plain_run and not (folder / "test_assignment.py").exists():
        if assignment_folder or _holds_the_default_parts(folder):
            config.args.append(str(PACKAGE / "pytest_checks.py"))


def _handout_s_own(root: Path) -> Path | None:
    """An installed rlgrade is imported before a handout's, but must check that one's assignment."""
    bundle = root / BUNDLE.relative_to(PACKAGE.parent)
    return bundle if bundle.is_dir() else None


def _holds_the_default_parts(folder: Path) -> bool:
    from rlgrade.spec.manifest import read_manifest

    parts = read_manifest(DEFAULT_ASSIGNMENT).parts
    # Another project may well have a file or two of these names.
    return sum((folder / f"{part}.py").exists() for part in parts) > len(parts) / 2
