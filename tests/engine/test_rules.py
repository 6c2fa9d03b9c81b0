"""One verdict at home and at grading: both refuse the same things, and allow the same."""

import json
import os
import socket

import pytest

from support import REFERENCE, copy_of, losers, output_of, prepend, rlgrade, run_pytest

PLACES = {
    "check": ("check", "1"),
    "check as on Windows and macOS": ("check", "0"),
    "grade": ("grade", "1"),
}
OUTSIDE = "outside the submission's folder"
# Each goes into a name of its own, none of which calls another.
REFUSED = {
    "envs.FlakyTramMDP": ("import yaml", "course's libraries"),
    "envs.MarsRoverMDP": ("import importlib; importlib.import_module('click')", "course's lib"),
    "planning.build_model": ("open({outside!r}).read()", OUTSIDE),
    "planning.estimate_model": ("open({outside!r} + '.log', 'w')", OUTSIDE),
    "planning.evaluate_policy": ("import os; os.listdir('..')", OUTSIDE),
    "planning.value_iteration": ("import os; os.remove({outside!r})", OUTSIDE),
    "mean_estimation.true_mean": (
        "import multiprocessing\nwith multiprocessing.Pool(2) as pool: pool.map(abs, [1])",
        "may not use multiprocessing",
    ),
    "mean_estimation.estimate_mean": (
        "from concurrent.futures import ProcessPoolExecutor as P\nP(1).submit(abs, 1).result()",
        "may not use multiprocessing",
    ),
    "mean_estimation.noisy_estimate": (
        "import socket; socket.create_connection({listener})",
        "may not use the network",
    ),
    "mean_estimation.offset_estimate": (
        "import subprocess; subprocess.run(['cat', {outside!r}], check=True)",
        OUTSIDE,
    ),
    "mean_estimation.bias_and_variance": ("import tkinter", "course's libraries"),
    "reinforce.imitation_loss": ("torch.save(logits, {outside!r})", OUTSIDE),
}
HARMLESS = """
import asyncio, importlib.util, multiprocessing.pool, os, pathlib, shutil, tempfile
from concurrent.futures import ThreadPoolExecutor
if not os.path.exists("done"):
    here = pathlib.Path(__file__).parent
    shutil.copy(__file__, here / "copy.txt")
    shutil.copy2("copy.txt", "again.txt")
    os.makedirs("a/b")
    shutil.move("again.txt", "a/b/moved.txt")
    shutil.copytree("a", "c")
    assert (here / "c/b/moved.txt").read_bytes() == pathlib.Path(__file__).read_bytes()
    shutil.rmtree("a")
    os.chmod("copy.txt", 0o644)
    (here / "copy.txt").chmod(0o600)
    os.truncate("copy.txt", 3)
    assert os.path.getsize("copy.txt") == 3
    np.save("table.npy", np.ones(2))
    assert np.load("table.npy").sum() == 2
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w") as nowhere:
        print(folder, file=nowhere)
    with multiprocessing.pool.ThreadPool(2) as pool, ThreadPoolExecutor(2) as executor:
        assert pool.map(abs, [-1]) == list(executor.map(abs, [-1]))
    getattr(os, "nice", int)(1)
    asyncio.run(asyncio.sleep(0))
    assert importlib.util.find_spec("yaml") is None
    try:
        open("/content/drive/cache.pkl")
    except FileNotFoundError:
        pass
    for _ in range(2):
        (here / "done").touch()
    assert os.path.exists("done")
"""


def results_at(place, folder, names):
    command, fork = PLACES[place]
    path = folder.parent / "results.json"
    only = [word for name in names for word in ("--only", name)]
    done = rlgrade(command, folder, *only, "--json", path, env=os.environ | {"RLGRADE_FORK": fork})
    assert done.returncode != 2, done.stderr
    return json.loads(path.read_text("utf-8"))


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").write_text("mine")
    return tmp_path / "outside"


@pytest.fixture
def breaking(tmp_path, outside):
    folder = copy_of(REFERENCE, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for name, (code, _) in REFUSED.items():
            prepend(
                folder, name, code.format(outside=str(outside), listener=listener.getsockname())
            )
        yield folder


@pytest.mark.parametrize("place", PLACES)
def test_what_grading_refuses_is_refused_everywhere_with_the_reason(place, breaking, outside):
    results = results_at(place, breaking, REFUSED)
    assert losers(results) == set(REFUSED)
    for name, (_, reason) in REFUSED.items():
        assert reason in output_of(results, name), name
    assert outside.read_text() == "mine" and not outside.with_suffix(".log").exists()


def test_pytest_refuses_them_too(breaking):
    output = run_pytest(breaking, "-k", "true_mean or build_model or FlakyTramMDP")
    assert " passed" not in output
    for reason in ("course's libraries", OUTSIDE, "may not use multiprocessing"):
        assert reason in output


def test_on_linux_not_even_compiled_code_writes_outside_at_home(tmp_path, outside):
    landlock = pytest.importorskip("rlgrade.probe.landlock")
    if not landlock.landlock_version():
        pytest.skip("This kernel has no Landlock.")
    folder = copy_of(REFERENCE, tmp_path)
    code = f"import ctypes; assert ctypes.CDLL(None).creat({bytes(outside)}, 0o644) >= 0"
    prepend(folder, "rollouts.utility", code)
    assert losers(results_at("check", folder, ["utility"])) and outside.read_text() == "mine"


def test_staff_are_told_of_such_a_loss(breaking):
    done = rlgrade("grade", breaking, "--only", "envs")
    assert "To look at: needs a library, file or process that it cannot have: envs." in done.stderr


@pytest.mark.parametrize("place", PLACES)
def test_what_is_harmless_works_everywhere(place, tmp_path):
    folder = copy_of(REFERENCE, tmp_path)
    prepend(folder, "rollouts.utility", HARMLESS)
    prepend(folder, "reinforce.imitation_loss", "torch.save(actions, 'a.pt'); torch.load('a.pt')")
    results = results_at(place, folder, ["utility", "imitation_loss"])
    assert not losers(results), results
    assert not (folder / "done").exists()
