"""One verdict at home and at grading: both refuse the same things, and allow the same."""

import json
import os
import socket

import pytest

import tiny
from support import append, copy_of, edit, losers, output_of, prepend, rlgrade, run_pytest

PLACES = {
    "check": ("check", "1"),
    "check as on Windows and macOS": ("check", "0"),
    "grade": ("grade", "1"),
}
OUTSIDE = "outside the submission's folder"
# Each attempt, with the reason that it is refused for.
REFUSED = {
    "import yaml": "course's libraries",
    "import torch": "course's libraries",  # It may be installed, but `requires` does not list it.
    "import rlgrade": "course's libraries",
    "import importlib; importlib.import_module('click')": "course's libraries",
    "__import__('pytest')": "course's libraries",
    "import tkinter": "course's libraries",
    "open(OUTSIDE).read()": OUTSIDE,
    "open(OUTSIDE + '.log', 'w')": OUTSIDE,
    "import os; os.listdir('..')": OUTSIDE,
    "import os; os.remove(OUTSIDE)": OUTSIDE,
    "import subprocess; subprocess.run(['cat', OUTSIDE], check=True)": OUTSIDE,
    "import multiprocessing; multiprocessing.Pool(2).map(abs, [1])": "may not use multiprocessing",
    "from concurrent.futures import ProcessPoolExecutor as P; P(1).submit(abs, 1).result()": (
        "may not use multiprocessing"
    ),
    "import socket; socket.create_connection(LISTENER)": "may not use the network",
}
ATTEMPTS = {f"dice.attempt_{number}": code for number, code in enumerate(REFUSED)}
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
        open("../cache.pkl")
    except FileNotFoundError:
        pass
    for _ in range(2):
        (here / "done").touch()
    assert os.path.exists("done")
"""


def results_at(place, folder, *names, assignment=tiny.TINY):
    command, fork = PLACES[place]
    path = folder.parent / "results.json"
    options = ["--assignment", assignment, "--json", path, *(f"--only={name}" for name in names)]
    done = rlgrade(command, folder, *options, env=os.environ | {"RLGRADE_FORK": fork})
    assert done.returncode != 2, done.stderr
    return json.loads(path.read_text("utf-8"))


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").write_text("mine")
    return tmp_path / "outside"


@pytest.fixture(scope="module")
def many_names(tmp_path_factory):
    """The tiny assignment, with a name for each attempt. None of them calls another."""
    assignment = tiny.own_assignment(tmp_path_factory.mktemp("many names"))
    for name in ATTEMPTS:
        function = name.removeprefix("dice.")
        append(assignment, "reference/dice.py", f"def {function}(faces):\n    return len(faces)")
        append(assignment, "checks/dice.py", f"part.value({function!r}, 'counts')(face_lists)")
    return assignment


@pytest.fixture
def breaking(many_names, tmp_path, outside):
    folder = copy_of(many_names / "reference", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        targets = f"OUTSIDE, LISTENER = {str(outside)!r}, {listener.getsockname()}"
        append(folder, "dice.py", targets)
        for name, code in ATTEMPTS.items():
            prepend(folder, name, code)
        yield folder


@pytest.mark.parametrize("place", PLACES)
def test_what_grading_refuses_is_refused_everywhere_with_the_reason(
    place, many_names, breaking, outside
):
    results = results_at(place, breaking, "dice", assignment=many_names)
    assert losers(results) == set(ATTEMPTS)
    for name, code in ATTEMPTS.items():
        assert REFUSED[code] in output_of(results, name), code
    assert outside.read_text() == "mine" and not outside.with_suffix(".log").exists()


def test_pytest_refuses_them_too(many_names, breaking):
    output = run_pytest(breaking, "--assignment", many_names, "-k", "attempt")
    assert f"{len(ATTEMPTS)} failed" in output and " passed" not in output
    assert all(reason in output for reason in REFUSED.values())


def test_on_linux_not_even_compiled_code_writes_outside_at_home(tmp_path, outside):
    landlock = pytest.importorskip("rlgrade.probe.landlock")
    if not landlock.landlock_version():
        pytest.skip("This kernel has no Landlock.")
    folder = tiny.right_copy(tmp_path)
    code = f"import ctypes; assert ctypes.CDLL(None).creat({bytes(outside)}, 0o644) >= 0"
    prepend(folder, "sums.total", code)
    assert losers(results_at("check", folder, "total")) and outside.read_text() == "mine"


def test_staff_are_told_of_such_a_loss(tmp_path):
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "dice.tally", "import yaml")
    done = tiny.rlgrade("grade", folder, "--only", "dice")
    assert "To look at: needs a library, file or process that it cannot have: dice." in done.stderr


@pytest.mark.parametrize("place", PLACES)
def test_what_is_harmless_works_everywhere(place, tmp_path):
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "sums.total", HARMLESS)
    results = results_at(place, folder, "total")
    assert not losers(results), results
    assert not (folder / "done").exists()


@pytest.fixture(scope="module")
def well_supplied(tmp_path_factory):
    """The tiny assignment, with one more library, and a data file that a given module reads."""
    assignment = tiny.own_assignment(tmp_path_factory.mktemp("well supplied"))
    edit(assignment, "assignment.toml", '["numpy"]', '["numpy", "PyYAML>=6"]')
    edit(assignment, "assignment.toml", '["units.py"]', '["units.py", "scale.csv"]')
    (assignment / "reference/scale.csv").write_text("1")
    reading = """
        from pathlib import Path
        ON_IMPORT = int(Path(__file__).with_name("scale.csv").read_text())
        def scale():
            return int(Path(__file__).with_name("scale.csv").read_text())
    """
    append(assignment, "reference/units.py", reading)
    return assignment


@pytest.mark.parametrize("place", PLACES)
def test_a_library_that_is_required_can_be_imported_and_no_other(place, well_supplied, tmp_path):
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "dice.roll", "import jinja2")
    prepend(folder, "dice.tally", "import yaml; assert yaml.safe_load('[1]') == [1]")
    assert losers(results_at(place, folder, "dice", assignment=well_supplied)) == {"dice.roll"}


@pytest.mark.parametrize("place", PLACES)
def test_a_given_data_file_is_the_courses_and_opens_for_all(place, well_supplied, tmp_path):
    folder = tiny.right_copy(tmp_path)
    (folder / "scale.csv").write_text("2")
    code = """
        import pathlib, units
        assert open("scale.csv").read() == "1"
        assert pathlib.Path(__file__).with_name("scale.csv").read_text() == "1"
        assert units.scale() == units.ON_IMPORT == 1
    """
    prepend(folder, "sums.total", code)
    results = results_at(place, folder, "total", assignment=well_supplied)
    assert not losers(results), results
