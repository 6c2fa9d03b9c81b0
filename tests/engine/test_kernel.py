"""The notebook handout in a real kernel: set-up, `check`, and grading what was saved."""

import os
import re
import shutil
import zipfile
from html import unescape

import psutil
import pytest

import tiny
from builds import build
from environments import venv_with
from kernels import hand_out, opened
from support import losers

RIGHT = "def total(values):\n    return sum(values)"
WRONG = "def total(values):\n    return sum(values) + 1"
ENDLESS = "def total(values):\n    while True:\n        pass"
PASSES, FAILS = "ok    sums.total", "FAIL  sums.total"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder, "call_seconds = 2", "--assignment", tiny.TINY)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return hand_out(built, tmp_path / "work")


@pytest.fixture(scope="module")
def lasting_kernel(built, tmp_path_factory):
    with opened(hand_out(built, tmp_path_factory.mktemp("work"))) as student:
        yield student


@pytest.fixture
def student(lasting_kernel):
    """A kernel that is set up and has no names, though it has a long history."""
    lasting_kernel.run("%reset -f")
    assert lasting_kernel.set_up() == "Ready.\n"
    return lasting_kernel


def processes_of(student):
    return psutil.Process(student.client.km.provisioner.pid).children(recursive=True)


def still_running(processes):
    _, alive = psutil.wait_procs(processes, timeout=3)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("fork", ["1", "0"])
def test_from_set_up_through_a_wrong_answer_a_hang_and_a_fix_to_a_grade(folder, fork):
    with opened(folder, env=os.environ | {"RLGRADE_FORK": fork}) as student:
        assert student.run_all() == []
        assert "todo  sums.total" in student.run_cell('check("total")')

        student.run_cell("def total(", edited_to=WRONG)
        said = student.run_cell('check("total")')
        assert FAILS in said and "Expected:" in said
        assert 'Next: fix `total`, run its cell, and then `check("total")`.' in said

        student.run_cell("def total(", edited_to=ENDLESS)
        number = student.number
        said = student.run_cell('check("total")')
        assert "timed out" in said and f"cell [{number}], line " in said

        student.run_cell("def total(", edited_to=RIGHT)
        assert PASSES in student.run_cell('check("total")')
        saved, started = student.save(), processes_of(student)
    assert started and not still_running(started)
    assert losers(tiny.graded(saved)) == set(tiny.assignment().names) - {"sums.total"}


@pytest.mark.parametrize("fork", ["1", "0"])
def test_the_stop_button_ends_the_call_and_costs_no_later_check(folder, fork):
    with opened(folder, env=os.environ | {"RLGRADE_FORK": fork}) as student:
        student.set_up()
        assert PASSES in student.run(f"{RIGHT}\ncheck('total')")
        started = processes_of(student)
        assert "KeyboardInterrupt" in student.run(f"{ENDLESS}\ncheck('total')", stop_after=1)
        assert not still_running(started)
        assert PASSES in student.run(f"{RIGHT}\ncheck('total')")


def test_a_crash_or_a_killed_checker_costs_no_later_check(student):
    said = student.run("import os\ndef total(values):\n    os._exit(3)\ncheck('total')")
    assert "exit code 3" in said
    [checker] = psutil.Process(student.client.km.provisioner.pid).children()
    checker.kill()
    checker.wait()
    assert PASSES in student.run(f"{RIGHT}\ncheck('total')")


def test_a_check_sees_what_stands_before_it_in_its_own_cell(student):
    said = student.run(f"\n\n%pwd\n{RIGHT}\nfor _ in [1]:\n    check('total')\n{WRONG}")
    assert PASSES in said
    assert FAILS in student.run("check(total)")


@pytest.mark.parametrize("stop", ["1 / 0", "raise KeyboardInterrupt", "import no_such_library"])
def test_a_cell_counts_up_to_the_statement_that_stopped_it(student, stop):
    student.run(WRONG)
    student.run(f"\n\n!echo one \\\n two\n{RIGHT}\n{stop}\n{WRONG}")
    assert PASSES in student.run("check('total')")


def test_places_count_a_stopped_cell_s_lines_as_the_editor_does(student):
    student.run("\n\ndef total(values):\n    return 1 / 0\ntotal([])")
    number = student.number
    assert f"cell [{number}], line 4" in student.run("check('total')")


@pytest.mark.parametrize("loss", ["del total", "%xdel total", "%reset_selective -f total"])
def test_a_name_that_is_gone_from_the_kernel_is_gone_from_the_check(student, loss):
    student.run(RIGHT)
    student.run(loss)
    assert FAILS in student.run("check('total')")
    said = student.run(f"{RIGHT}\ncheck('total')")
    assert PASSES in said and "Note" not in said


def test_cells_that_ran_before_set_up_count_unless_they_came_to_nothing(folder):
    with opened(folder) as student:
        student.run("def total(values):\n    return 1 / 0")
        student.run("1 / 0\ndef mean(values):\n    return sum(values) / len(values)")
        student.set_up()
        said = student.run("check('total', 'mean')")
    assert "cell [1], line 2" in said and "FAIL  stats.mean" in said


def test_the_kernel_s_state_does_not_reach_a_verdict(student):
    student.run("import builtins\nreal, builtins.sum = sum, lambda *given: 0")
    said = student.run(f"{RIGHT}\ncheck('total')")
    student.run("builtins.sum = real")
    assert PASSES in said


def test_a_class_with_an_outdated_base_gets_a_note(student):
    base = "class Base:\n    pass"
    student.run(f"{base}\nclass RunningMean(Base):\n    pass")
    assert "was defined before" not in student.run("check('RunningMean')")
    student.run(base)
    assert "`RunningMean` was defined before `Base`" in student.run("check('RunningMean')")
    assert "was defined before" not in student.run("check('total')")


def test_a_wrong_call_gets_a_sentence(student):
    assert student.run("check('totl')").endswith("Did you mean sums.total?\n")
    assert student.run("experiment()") == "The assignment 'Sums and dice' has no experiments.\n"


def test_a_student_s_text_stays_text(student):
    student.run("def total(values):\n    print('<b>$x$')\n    raise ValueError('<img src=x>')")
    student.run("check('total')")
    html = student.outputs[0].data["text/html"]
    assert "&lt;img src=x&gt;" in html and "&lt;b&gt;$x$" in html and "<img" not in html


def test_the_failing_call_runs_in_a_cell_beside_an_unpacked_handout(folder):
    shutil.unpack_archive(folder / "handout.zip", folder)
    (folder / "handout.zip").unlink()
    with opened(folder) as student:
        student.set_up()
        student.run("def weighted_total(readings):\n    return 77\ncheck('weighted_total')")
        call = re.search("<pre .*?>(.*?)</pre>", student.outputs[0].data["text/html"], re.S)[1]
        assert call.startswith("from ") and student.run(unescape(call)) == "77"
        (folder / "sums.py").write_text("def total(values):\n    return 'from the file'")
        assert student.run("from sums import total\ntotal([])") == "'from the file'"


def test_set_up_adds_only_the_checker_and_given_files_and_two_names(built, tmp_path):
    folder = hand_out(built, tmp_path, "handout (1).zip")
    with zipfile.ZipFile(folder / "handout.zip", "w") as newer:
        newer.writestr("rlgrade/bundle/notebook-of-another-assignment.json", "{}")
    before = set(os.listdir(folder))
    with opened(folder) as student:
        assert student.set_up() == "Ready.\n"
        assert set(os.listdir(folder)) - before == {".rlgrade", "units.py"}
        assert student.run("%who_ls") == "['check', 'experiment']"
        (folder / "units.py").write_text("mine = 1")
        assert "Your units.py differs" in student.set_up()
        assert (folder / "units.py").read_text() == "mine = 1"


def test_without_the_zip_set_up_says_where_to_put_it_or_asks_colab_for_it(folder):
    (folder / "handout.zip").rename(folder.parent / "upload.zip")
    with opened(folder) as student:
        assert f"Put this assignment's handout.zip in {folder}" in student.set_up()
        student.run("""
            import shutil, sys, types
            files = types.ModuleType("files")
            files.upload = lambda: shutil.copy("../upload.zip", "handout.zip")
            sys.modules["google"] = sys.modules["google.colab"] = types.SimpleNamespace(files=files)
        """)
        assert student.set_up() == "Upload handout.zip:\nReady.\n"


def test_set_up_installs_only_what_is_missing_and_checks_need_no_more(folder, tmp_path):
    python = venv_with(
        tmp_path / "venv", ["ipykernel", "click", "numpy", "psutil", "pyflakes", "tomli"]
    )
    site = next(python.parents[1].glob("lib/python*/site-packages"))
    (site / "pip.py").write_text("import sys; sys.exit(f'asked for {sys.argv[1:]}')")
    with opened(folder, python=python) as student:
        said = student.set_up()
        assert "asked for ['install', '--quiet', '--no-input', 'tabulate>=0.9']" in said
        assert PASSES in student.run(f"{RIGHT}\ncheck('total')")
