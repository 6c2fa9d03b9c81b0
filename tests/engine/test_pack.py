"""`pack`: what the zip holds, that it grades as its folder does, and what it never replaces."""

import shutil
import zipfile

import pytest

import tiny
from builds import build, contents
from notebooks import LITTER, colab_export, notebook
from rlgrade.common.zips import zipped
from support import append, edit, losers, prepend, rlgrade

PARTS = {"sums.py", "stats.py", "dice.py"}


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def verdicts(path):
    return [(test["name"], test["score"], test["output"]) for test in tiny.graded(path)["tests"]]


def scores(path):
    return [test["score"] for test in tiny.graded(path)["tests"]]


def test_the_zip_holds_only_what_grading_reads_and_grades_as_the_folder_does(folder):
    needed = {
        "tools.py": "from lib.inner import ZERO",
        "lib/inner.py": "ZERO = float(open('data/zero.txt').read())",
        "data/zero.txt": "0",
    }
    litter = """requirements.txt pytest.ini test_assignment.py train.py plot.png README.md
    env/pyvenv.cfg env/lib/tools.py scratch/try.py""".split()
    write(folder, needed | dict.fromkeys(litter, "import sums"))
    edit(folder, "sums.py", "result = 0.0", "from tools import ZERO as result")
    edit(folder, "stats.py", "(value - centre) ** 2", "abs(value - centre)")
    checked = tiny.rlgrade("check", "--json", "results.json", cwd=folder)
    before = verdicts(folder)

    done = tiny.rlgrade("pack", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert contents(folder / "submission.zip") == {
        name: (folder / name).read_bytes() for name in PARTS | needed.keys()
    }
    assert verdicts(folder / "submission.zip") == before
    assert done.stdout.startswith(checked.stdout.partition("Add --debug")[0])
    assert "no use for them: scratch/try.py and train.py." in done.stdout
    assert "Hand in submission.zip. It scores 90 / 100" in done.stdout


@pytest.mark.parametrize(
    "loading",
    [
        "import sys; sys.path.append('lib'); from inner import ZERO",
        "import importlib; ZERO = importlib.import_module('lib.' + 'inner').ZERO",
        "seen = {}; exec(open('lib/inner.py').read(), seen); ZERO = seen['ZERO']",
    ],
)
def test_a_helper_that_no_import_statement_names_is_packed_too(loading, folder):
    write(folder, {"lib/inner.py": "ZERO = 0.0", "test_assignment.py": "pass"})
    edit(folder, "sums.py", "result = 0.0", f"{loading}; result = ZERO")
    assert "It scores 100 / 100" in tiny.rlgrade("pack", folder).stdout
    assert contents(folder / "submission.zip").keys() == PARTS | {"lib/inner.py"}


def test_it_replaces_its_own_zip_and_packs_a_copy_under_the_parts_name(folder, tmp_path):
    out = tmp_path / "new folder" / "work.zip"
    tiny.rlgrade("pack", folder, "--out", out)
    append(folder, "sums.py", "# Later.")
    (folder / "sums.py").rename(folder / "sums (1).py")
    done = tiny.rlgrade("pack", folder, "--out", out)
    assert done.returncode == 0 and "sums (1).py was read as sums.py" in done.stdout
    assert contents(out)["sums.py"].endswith(b"# Later.\n")


@pytest.mark.parametrize("name", ["hw.ipynb", "hw.py"])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_notebook_is_packed_without_its_outputs(name, is_named, tmp_path):
    folder = tiny.stubs(tmp_path)
    cells = [*LITTER[:3], *((tiny.REFERENCE / part).read_text("utf-8") for part in sorted(PARTS))]
    cells = [cell.replace("(value - centre) ** 2", "abs(value - centre)") for cell in cells]
    saved = colab_export(*cells) if name == "hw.py" else notebook(*cells, output="a long log")
    (folder / name).write_bytes(saved)
    before = scores(folder)
    done = tiny.rlgrade("pack", folder / name if is_named else folder)
    assert done.returncode == 0 and "It scores 90 / 100" in done.stdout
    files = contents(folder / "submission.zip")
    assert list(files) == [name] and b"a long log" not in files[name]
    assert scores(folder / "submission.zip") == before


def test_a_notebook_is_packed_with_the_files_that_it_needs(folder):
    (folder / "stats.py").unlink()
    write(folder, {"tools.py": "ONE = 1", "train.py": "pass"})
    stats = (tiny.REFERENCE / "stats.py").read_text("utf-8").replace("2 * (", "2 * ONE * (")
    (folder / "hw.ipynb").write_bytes(notebook("from tools import ONE", stats))
    assert "It scores 100 / 100" in tiny.rlgrade("pack", folder).stdout
    assert set(contents(folder / "submission.zip")) == {
        "hw.ipynb",
        "tools.py",
        "sums.py",
        "dice.py",
    }


def test_a_handout_packs_only_the_assigned_parts(tmp_path):
    build(tmp_path, 'parts = ["stats"]', "--assignment", tiny.TINY)
    folder = tmp_path / "hw"
    shutil.unpack_archive(tmp_path / "handout.zip", folder)
    assert "nothing to pack" in rlgrade("pack", cwd=folder).stderr  # Though sums.py is complete.
    shutil.copy(tiny.REFERENCE / "stats.py", folder)
    done = rlgrade("pack", cwd=folder)
    assert done.returncode == 0 and "It scores 40 / 40" in done.stdout
    assert list(contents(folder / "submission.zip")) == ["stats.py"]


def by_hand(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("essay.txt", "mine")


def packed_and_added_to(path):
    tiny.rlgrade("pack", path.parent)
    by_hand(path)


def built(path):
    path.write_bytes(zipped({"sums.py": b"pass"}))


@pytest.mark.parametrize("make", [by_hand, packed_and_added_to, built])
def test_any_other_zip_is_left_as_it_is(make, folder):
    make(folder / "submission.zip")
    before = (folder / "submission.zip").read_bytes()
    done = tiny.rlgrade("pack", folder)
    assert done.returncode == 2 and "is left as it is" in done.stderr
    assert (folder / "submission.zip").read_bytes() == before


def test_a_zip_with_the_last_copy_of_a_part_is_left_as_it_is(folder, tmp_path):
    out = tmp_path / "work.zip"
    tiny.rlgrade("pack", folder, "--out", out)
    write(folder, {"dice.py": tiny.assignment().outline.stubs["dice"]})
    done = tiny.rlgrade("pack", folder, "--out", out)
    assert done.returncode == 2 and "it has work on dice" in done.stderr
    assert not losers(tiny.graded(out))


def test_a_name_that_grading_would_not_open_is_refused(folder):
    done = tiny.rlgrade("pack", "--out", "work", cwd=folder)
    assert done.returncode == 2 and "ends in .zip" in done.stderr


def test_nothing_is_packed_from_an_empty_folder_or_from_stubs(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "hw.ipynb").write_bytes(notebook(*tiny.assignment().outline.stubs.values()))
    reasons = {
        tmp_path / "empty": "no files",
        tiny.stubs(tmp_path): "written yet",
        tmp_path / "hw.ipynb": "written yet",
    }
    for folder, why in reasons.items():
        done = tiny.rlgrade("pack", folder)
        assert done.returncode == 2 and "nothing to pack" in done.stderr and why in done.stderr
    assert not list(tmp_path.rglob("*.zip"))


def test_a_part_that_cannot_be_packed_is_named_and_exits_1(folder):
    (folder / "dice (1).py").write_bytes((folder / "dice.py").read_bytes())
    prepend(folder, "dice.tally", "pass")
    done = tiny.rlgrade("pack", folder)
    assert done.returncode == 1 and "It scores 70 / 100" in done.stdout
    assert "Not in the zip: dice.py and dice (1).py differ" in done.stdout
