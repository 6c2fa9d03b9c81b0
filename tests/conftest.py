"""Keeps the tests' keys and secret seed apart from the user's own, and gives them a grader."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

STATE = Path(__file__).resolve().parents[1] / ".pytest_cache" / "rlgrade"
os.environ["XDG_CACHE_HOME"] = str(STATE / "cache")
os.environ["XDG_DATA_HOME"] = str(STATE / "data")
os.environ["OMP_NUM_THREADS"] = "1"

SEED_FILE = STATE / "data" / "rlgrade" / "seed"
SEED_FILE.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
if not SEED_FILE.exists():
    SEED_FILE.write_text("the seed that tests use")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def grader():
    """An InProcess for the tiny assignment."""
    # These read the variables above when they are imported.
    from in_process import InProcess
    from tiny import TINY

    with InProcess(TINY) as opened:
        yield opened


@pytest.fixture(scope="module")
def bundled():
    """An InProcess for the assignment that comes with rlgrade."""
    from in_process import InProcess
    from rlgrade.common.locations import DEFAULT_ASSIGNMENT

    with InProcess(DEFAULT_ASSIGNMENT) as opened:
        yield opened


@pytest.fixture(scope="module")
def running_browser():
    # Playwright holds this thread's event loop, which the notebooks' tests need after it.
    from browser import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def browser(running_browser):
    """A Browser, which the tests of one file share. Each test's tabs are closed after it."""
    yield running_browser
    running_browser.close_tabs()
