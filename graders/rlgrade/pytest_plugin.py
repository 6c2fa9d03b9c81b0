"""Lets plain `pytest` check a folder that has the assignment's files, but not its test file."""

import pytest

from rlgrade.common.locations import PACKAGE, PARTS


def pytest_configure(config: pytest.Config) -> None:
    folder = config.invocation_params.dir
    parts = sum((folder / f"{part}.py").exists() for part in PARTS)
    # Another project may well have a file or two of these names.
    if parts > len(PARTS) / 2 and not (folder / "test_assignment.py").exists():
        if config.args_source == config.ArgsSource.INVOCATION_DIR:
            config.args.append(str(PACKAGE / "pytest_checks.py"))
