"""A zip from `pack` changes nothing in the folder that it came from, yet is graded when sent."""

import shutil

import pytest

import tiny
from notebooks import notebook
from rlgrade.submission.reading import read_submission
from support import append


def read(path):
    return read_submission(path, tiny.assignment())


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    out = tmp_path_factory.mktemp("packed") / "submission.zip"
    assert tiny.rlgrade("pack", tiny.REFERENCE, "--out", out).returncode == 0
    return out


def edited(folder):
    append(folder, "sums.py", "LATER = 1")


def with_a_part_renamed(folder):
    (folder / "dice.py").rename(folder / "dice_v2.py")


def moved_to_a_notebook(folder):
    paths = [folder / f"{part}.py" for part in tiny.assignment().parts]
    (folder / "hw.ipynb").write_bytes(notebook(*(path.read_text("utf-8") for path in paths)))
    for path in paths:
        path.unlink()


@pytest.mark.parametrize("change", [edited, with_a_part_renamed, moved_to_a_notebook])
@pytest.mark.parametrize("is_zipped_whole", [False, True])
def test_a_folder_reads_the_same_with_its_earlier_zip(change, is_zipped_whole, packed, tmp_path):
    folder = tiny.right_copy(tmp_path)
    change(folder)

    def sent():
        return tmp_path / shutil.make_archive(folder, "zip", folder) if is_zipped_whole else folder

    without = read(sent())
    shutil.copy(packed, folder)
    assert read(sent()) == without


def test_a_zip_that_is_sent_with_a_correction_is_still_read(packed, tmp_path):
    shutil.copy(packed, tmp_path)
    shutil.copy(tiny.REFERENCE / "sums.py", tmp_path)
    edited(tmp_path)
    submission = read(tmp_path)
    assert not submission.problems and b"LATER" in submission.files["sums.py"]


def test_a_zip_wins_over_a_backup_beside_it(packed, tmp_path):
    shutil.copy(packed, tmp_path)
    edited(tiny.right_copy(tmp_path, "old"))
    assert b"LATER" not in read(tmp_path).files["sums.py"]


def test_a_zip_with_work_on_what_is_a_stub_beside_it_is_flagged(packed, tmp_path):
    folder = tiny.right_copy(tmp_path)
    (folder / "dice.py").write_text(tiny.assignment().outline.stubs["dice"], "utf-8")
    shutil.copy(packed, folder)
    assert read(folder).passed_over["dice"] == ["submission.zip"]
