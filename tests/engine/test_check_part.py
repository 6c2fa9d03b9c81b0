"""`check` on the file of one part, and `check --debug`."""

import os
import pty
import shlex
import shutil
import subprocess
import sys

import pytest

import tiny
from notebooks import colab_export, notebook
from support import edit, prepend, rlgrade

CHECK = [sys.executable, "-m", "rlgrade", "check", "--assignment", tiny.TINY]


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path, "my work")


def test_a_parts_file_is_checked_alone_and_may_import_from_its_folder(folder):
    edit(folder, "dice.py", "+ 1", "+ 2")
    done = tiny.rlgrade("check", "stats.py", cwd=folder)
    assert done.returncode == 0 and "Score: 40 / 40" in done.stdout


def test_the_copy_that_is_named_is_checked_and_the_next_command_works(folder, tmp_path):
    shutil.copy(folder / "stats.py", folder / "stats (1).py")
    edit(folder, "stats (1).py", "(value - centre) ** 2", "abs(value - centre)")
    assert tiny.rlgrade("check", "my work/stats.py", cwd=tmp_path).returncode == 0
    done = tiny.rlgrade("check", "my work/stats (1).py", cwd=tmp_path)
    assert "Score: 30 / 40" in done.stdout
    command = done.stdout.partition("Next: python -m rlgrade ")[2].splitlines()[0]
    again = rlgrade(*shlex.split(command), cwd=tmp_path).stdout
    assert "Score: 0 / 10" in again and "the distances are not squared" in again


def test_only_cannot_reach_outside_the_file(folder):
    done = tiny.rlgrade("check", folder / "stats.py", "--only", "tally")
    assert done.returncode == 2 and "tally is not in stats.py" in done.stderr


def test_an_export_that_is_named_like_a_part_is_a_whole_submission(folder, tmp_path):
    cells = [(folder / f"{part}.py").read_text("utf-8") for part in tiny.assignment().parts]
    (tmp_path / "sums.py").write_bytes(colab_export(*cells))
    assert "Score: 100 / 100" in tiny.rlgrade("check", tmp_path / "sums.py").stdout


def test_watch_follows_the_copy_that_is_named(folder):
    copy = shutil.copy(folder / "stats.py", folder / "stats (1).py")
    with subprocess.Popen([*CHECK, copy, "--watch"], stdout=subprocess.PIPE, text=True) as watcher:
        scores = (line for line in watcher.stdout if line.startswith("Score"))
        try:
            assert next(scores) == "Score: 40 / 40\n"
            edit(folder, copy.name, "(value - centre) ** 2", "abs(value - centre)")
            assert next(scores) == "Score: 30 / 40\n"
        finally:
            watcher.kill()


def debugged(path, typed):
    """Run --debug on a terminal, and type into it."""
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [*CHECK, path, "--debug"]
    done = subprocess.run(command, stdin=theirs, capture_output=True, encoding="utf-8", timeout=120)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 1, done.stderr
    return done.stdout.partition("Running the failing case")[2]


@pytest.fixture
def raising(folder):
    """A submission whose `mean` fails deep in a library, by way of a helper that reads a file."""
    (folder / "data.txt").write_text("not json")
    (folder / "tools.py").write_text(
        "import json\ndef load():\n    text = open('data.txt').read()\n    return json.loads(text)"
    )
    prepend(folder, "stats.mean", "import tools; mark = 6 * 7; tools.load()")
    return folder


@pytest.mark.parametrize("form", ["folder", "file", "copy", "zip", "notebook"])
def test_debug_opens_the_debugger_in_the_students_own_frame(form, raising):
    path = raising / "stats.py"
    if form == "folder":
        path = raising
    elif form == "copy":
        path = path.rename(raising / "stats (1).py")
    elif form == "zip":
        path = shutil.make_archive(raising, "zip", raising)
    elif form == "notebook":
        (raising / "hw.ipynb").write_bytes(notebook("!ls", path.read_text("utf-8")))
        path.unlink()
        path = raising
    said = debugged(path, "p text\nup\np mark\nq\n")
    assert "-> return json.loads(text)\n(Pdb) 'not json'" in said
    assert "-> import tools; mark = 6 * 7; tools.load()\n(Pdb) 42" in said
    assert "decoder.py" not in said and "observe.py" not in said
    assert (str(raising / "tools.py") in said) == (form in ("folder", "file"))


def test_debug_does_not_wait_for_a_pipe_that_stays_open(raising):
    reading, writing = os.pipe()
    command = [*CHECK, raising, "--debug"]
    done = subprocess.run(command, stdin=reading, capture_output=True, text=True, timeout=120)
    os.close(reading)
    os.close(writing)
    assert done.returncode == 1 and "In a terminal, --debug opens the debugger" in done.stdout
