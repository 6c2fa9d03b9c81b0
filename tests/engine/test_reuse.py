"""Where there is no fork, one process serves many workers, and none can tell."""

# ruff: noqa: E501

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

import tiny
from laptops import at_home, pids
from rlgrade.common.parallel import in_threads
from rlgrade.probe import meter
from rlgrade.probe.client import Limits, Worker
from support import append, edit, losers, output_of, prepend

SPAWNING = os.environ | {"RLGRADE_FORK": "0"}
IMPORTS = "import builtins, decimal, gc, logging, math, os, random, signal, sys, units, warnings"
IMPORTS += "; import numpy as np"
# What one worker does, and what is true in a worker that has not been touched by that.
UNDONE = {
    "builtin": ("builtins.round = None; builtins.mine = 1", "round(1.2) and 'mine' not in dir(builtins)"),
    "library": ("math.pi = 3; del np.cumsum; np.mine = 1", "math.pi > 3 and np.cumsum and not hasattr(np, 'mine')"),
    "library's class": ("random.Random.choice = None", "random.Random.choice"),
    "library's table": ("np.typecodes['Float'] = ''", "np.typecodes['Float']"),
    "library's object": ("logging.basicConfig(level=1)", "logging.root.level > 1 and not logging.root.handlers"),
    "library that came late": ("import colorsys; colorsys.ONE_THIRD = 0", "__import__('colorsys').ONE_THIRD"),
    "package that came late": ("import xml.dom; xml.dom.Node.TEXT_NODE = 0", "__import__('xml.dom').dom.Node.TEXT_NODE"),
    "given module": ("units.Reading.__new__.__defaults__ = (1, 2)", "not units.Reading.__new__.__defaults__"),
    "made-up module": ("sys.modules['mine'] = sys", "'mine' not in sys.modules"),
    "imports": ("sys.path.clear(); sys.meta_path.clear()", "__import__('wave')"),
    "files": ("os.makedirs('a/b'); os.chdir('a')", "os.path.exists('dice.py') and not os.path.exists('a')"),
    "environment": ("os.environ['MINE'] = '1'", "'MINE' not in os.environ"),
    "recursion": ("sys.setrecursionlimit(10**5)", "sys.getrecursionlimit() == 1000"),
    "warnings": ("warnings.simplefilter('error')", "not warnings.warn('harmless')"),
    "NumPy's errors": ("np.seterr(all='raise')", "np.float64(1) / 0"),
    "NumPy's printing": ("np.set_printoptions(precision=1)", "'0.123' in str(np.array([0.123]))"),
    "seeds": ("random.seed(0); np.random.seed(0)", "random.random() != random.Random(0).random() and np.random.rand() != np.random.RandomState(0).rand()"),
    "decimal": ("decimal.getcontext().prec = 2", "decimal.getcontext().prec == 28"),
    "streams": ("sys.stdout.detach(); sys.stderr = None", "not print(1) and sys.stderr"),
    "tracing": ("sys.setprofile(lambda *_: 0); gc.disable()", "not sys.getprofile() and gc.isenabled()"),
    "alarm": ("signal.signal(signal.SIGALRM, print); signal.alarm(99)", "not signal.alarm(0) and not signal.getsignal(signal.SIGALRM)"),
}  # fmt: skip
LASTING = {
    "thread": "import threading; threading.Timer(99, print).start()",
    "program": "import subprocess; subprocess.Popen([sys.executable, '-c', 'pass'])",
    "audit hook": "sys.addaudithook(lambda *_: None)",
    "closed stream": "os.close(0)",
    "patch that a library copies": "import time; time.monotonic = time.time; import sched",
    "memory": "import _json; _json.mine = b'x' * 10**8",
}


@pytest.fixture(scope="module")
def checker():
    with at_home(tiny.TINY) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


def mess_up(folder, code):
    """Make `sums.total` run the code once, and fail."""
    append(folder, "sums.py", f"{IMPORTS}\ndone = []")
    prepend(folder, "sums.total", f"if not done: done.append(1); {code}\nreturn -1.0")


@pytest.mark.parametrize("mess", UNDONE)
def test_what_one_name_changes_is_undone_for_the_next(mess, folder, checker):
    code, untouched = UNDONE[mess]
    checker.check(folder, "total")
    before = pids(checker)
    mess_up(folder, code)
    prepend(folder, "dice.tally", f"{IMPORTS}\nassert {untouched}")
    results = checker.check(folder, "total", "fading_sums", "tally")
    assert losers(results) == {"sums.total"}, output_of(results, "dice.tally")
    assert "-1" in output_of(results, "sums.total")
    assert pids(checker) == before


@pytest.mark.parametrize("mess", LASTING)
def test_a_process_is_ended_if_something_cannot_be_undone(mess, folder, checker):
    checker.check(folder, "total")
    (before,) = pids(checker)
    mess_up(folder, LASTING[mess])
    assert losers(checker.check(folder, "total", "tally")) == {"sums.total"}
    assert not psutil.pid_exists(before)


def test_what_one_name_leaves_cannot_make_another_pass(folder, checker):
    mess_up(folder, "np.zero = builtins.zero = units.zero = 0; open('zero', 'w').close()")
    for place in ["np.zero", "zero", "units.zero", "len(open('zero').read())"]:
        append(folder, "dice.py", f"{IMPORTS}\ndef tally(faces): {place}")
        results = checker.check(folder, "total", "tally")
        assert "Error" in output_of(results, "dice.tally"), place


def test_each_save_is_read_afresh_and_a_removed_helper_is_gone(folder, checker):
    prepend(folder, "dice.tally", "import helper; assert helper.RIGHT")
    for right in (1, 0, 1):
        (folder / "helper.py").write_text(f"RIGHT = {right}")
        assert bool(losers(checker.check(folder, "tally"))) != right
    (folder / "helper.py").unlink()
    assert "No module named 'helper'" in output_of(checker.check(folder, "tally"), "dice.tally")


def test_the_rules_hold_for_every_worker_of_a_process(folder, checker, tmp_path):
    prepend(folder, "dice.tally", "from collections import Counter; Counter(faces)")
    prepend(folder, "sums.total", f"open({str(tmp_path / 'outside')!r}, 'w')")
    for _ in range(2):
        results = checker.check(folder, "total", "tally")
        assert "rules out" in output_of(results, "dice.tally")
        assert "outside the submission's folder" in output_of(results, "sums.total")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has an exact limit.")
def test_each_worker_has_the_whole_memory_limit_and_no_more(folder, checker):
    append(folder, "dice.py", "HELD = b'x' * (150 * 2**20)")
    prepend(folder, "dice.tally", "HELD")
    for memory_mb, lost in [(200, set()), (200, set()), (100, {"dice.tally"}), (200, set())]:
        assert losers(checker.check(folder, "tally", memory_mb=memory_mb)) == lost


def test_a_failure_that_earlier_calls_cause_is_told_as_on_the_fork_path(folder, checker, grader):
    edit(folder, "dice.py", "counts: dict[str, int] = {}", "counts = SHARED")
    append(folder, "dice.py", "SHARED = {}")
    told = output_of(checker.check(folder, "tally"), "dice.tally")
    assert told == output_of(grader.check(folder, "tally"), "dice.tally")
    assert "earlier call" in told and len(pids(checker)) == 1


@pytest.mark.parametrize("code", ["while True: pass", "import os; os._exit(3)", LASTING["thread"]])
def test_prepare_replaces_a_process_that_was_lost(code, folder, checker):
    checker.check(folder, "tally")
    before = pids(checker)
    prepend(folder, "dice.tally", code)
    checker.check(folder, "tally", call_seconds=0.3)
    checker.launcher.prepare()
    assert len(pids(checker)) == 1 and pids(checker) != before


def test_a_process_that_is_killed_while_idle_costs_nothing(folder, checker):
    checker.check(folder, "tally")
    psutil.Process(pids(checker)[0]).kill()
    assert not losers(checker.check(folder, "tally"))


def test_a_hang_is_located_without_a_signal(folder, checker, monkeypatch):
    monkeypatch.delattr(signal, "SIGUSR1", raising=False)
    prepend(folder, "dice.tally", "import time; time.sleep(99)")
    assert "time.sleep(99)" in output_of(
        checker.check(folder, "tally", call_seconds=0.3), "dice.tally"
    )


BLOCKED = {
    "sleep": "import time; time.sleep(99)",
    "polling": "import time\nwhile True: time.sleep(0.002)",
    "lock": "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()",
    "pipe": "import os; os.read(os.pipe()[0], 1)",
    "socket": "import socket; pair = socket.socketpair(); pair[0].recv(1)",
    "queue": "import queue; queue.Queue().get()",
}


@pytest.mark.parametrize("call", BLOCKED)
@pytest.mark.parametrize("way", ["grader", "checker"])
def test_a_blocked_call_is_charged_all_its_time_even_if_it_seems_to_run(
    call, way, folder, request, monkeypatch
):
    monkeypatch.setattr(meter, "RUNNING_MAY_BE_ASLEEP", True)
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    readings, read = [], meter.Meter.read
    monkeypatch.setattr(meter.Meter, "read", lambda self: readings.append(self) or read(self))
    prepend(folder, "dice.tally", BLOCKED[call])
    results = request.getfixturevalue(way).check(folder, "tally", call_seconds=0.3)
    assert "timed out" in output_of(results, "dice.tally")
    assert readings[-1].readings <= 5  # They are at least 0.1 s apart.


def test_input_fails_at_once(folder, checker):
    prepend(folder, "dice.tally", "input()")
    assert "EOFError" in output_of(checker.check(folder, "tally"), "dice.tally")


def test_staff_never_use_a_process_twice(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RLGRADE_FORK", "0")
    for name in ("sums.total", "sums.fading_sums", "dice.tally"):
        prepend(folder, name, "import os; raise ValueError(f'<{os.getpid()}>')")
    results = tiny.graded(folder, "--jobs=1", "--only=sums", "--only=tally")
    names = ("sums.total", "sums.fading_sums", "dice.tally")
    seen = {
        output_of(results, name).partition("ValueError: <")[2].partition(">")[0] for name in names
    }
    assert len(seen) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="This finds the worker through /proc.")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_nothing_is_left_when_the_checker_is_stopped_during_a_hang(number, folder, tmp_path):
    start = "import subprocess; subprocess.Popen(['sleep', '99']); open('busy', 'w').close()"
    prepend(folder, "dice.tally", f"{start}\nwhile True: pass")
    (temporary := tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "rlgrade", "check", folder, "--assignment", tiny.TINY]
    check = psutil.Popen(
        command, env=SPAWNING | {"TMPDIR": str(temporary)}, stdout=subprocess.DEVNULL
    )
    while not list(temporary.glob("*/busy")):
        assert check.poll() is None
        time.sleep(0.02)
    started = check.children(recursive=True)
    check.send_signal(number)
    check.wait(10)
    for _ in range(200):
        if not any(map(is_alive, started)):
            break
        time.sleep(0.05)
    assert not any(map(is_alive, started)) and not list(temporary.iterdir())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("side_by_side", [1, 2])
def test_threads_share_the_processes_that_have_a_large_library(side_by_side):
    large, together = frozenset(["wave"]), threading.Barrier(side_by_side)

    def use(_):
        with Worker(checker.launcher, large, {}, Limits(15, 100)) as worker:
            together.wait(60)
            return worker.pid

    with at_home(tiny.TINY) as checker:
        checker.launcher.prepare(large, side_by_side)
        assert len(set(in_threads(use, range(4), threads=4))) == side_by_side
