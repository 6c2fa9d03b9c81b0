"""Submissions as students really send them read the same as a clean one."""

import io
import os
import stat
import subprocess
import sys
import time
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
from classes import write, zipped
from rlgrade.common.errors import CommandError
from rlgrade.spec.assignment import Assignment
from rlgrade.submission import archives, reading


def with_parts(*parts):
    """Return the tiny assignment with other parts, and with one more library."""
    assignment = tiny.assignment()
    manifest = replace(assignment.manifest, points=dict.fromkeys(parts, 1))
    stubs = dict.fromkeys(parts, "raise NotImplementedError\n")
    libraries = assignment.outline.libraries | {"scipy"}
    return Assignment(manifest, replace(assignment.outline, stubs=stubs, libraries=libraries))


def read_submission(path):
    return reading.read_submission(path, ASSIGNMENT)


PARTS = ["sums", "stats", "loaded_dice"]
ASSIGNMENT = with_parts(*PARTS)
WORK = {f"{part}.py": f"import tools\nPART = {part!r}\n".encode() for part in PARTS}
CLEAN = WORK | {"tools.py": b"X = 1\n"}
UNITS = (tiny.REFERENCE / "units.py").read_bytes()
STUBS = dict.fromkeys(WORK, b"raise NotImplementedError\n")
OTHER = dict.fromkeys(WORK, b"OTHER = 1\n")
LITTER = {
    "__MACOSX/._sums.py": b"\0",
    "._sums.py": b"\0",
    ".git/sums.py": b"no",
    "__pycache__/sums.cpython-311.pyc": b"\0",
    ".ipynb_checkpoints/sums.py": b"no",
    "rlgrade/__init__.py": b"no",
    "rlgrade/checks/sums.py": b"no",
    "my env/pyvenv.cfg": b"no",
    "my env/bin/activate_this.py": b"no",
    "my env/lib/site-packages/gym/sums.py": b"no",
    "report.pdf": b"no",
    "scratch.ipynb": b"{}",
    "units.py": UNITS.replace(b"\n", b"\r\n"),
}


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def without(*names):
    return {name: data for name, data in CLEAN.items() if name not in names}


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.fixture(params=["folder", "zip", "zip in a folder"])
def read(request, tmp_path):
    def read(files):
        if request.param == "folder":
            return read_submission(write(tmp_path / "hw", files))
        write(tmp_path, {"hw.zip": zipped(files)})
        return read_submission(tmp_path / "hw.zip" if request.param == "zip" else tmp_path)

    return read


def read_zip(tmp_path, data):
    return read_submission(write(tmp_path, {"hw.zip": data}) / "hw.zip")


def assert_refused(result, cause):
    (note,) = result.notes
    assert cause in note
    assert (result.files, result.problems) == ({}, dict.fromkeys(PARTS, note))


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "wrapped": under("Devoir été/final version", CLEAN),
    "whole handout": under("handout", CLEAN | LITTER),
    "wrapper named like the checker": under("rlgrade", CLEAN),
    "wrapper named like a backup": under("old", CLEAN),
    "environment made in place": under(
        "hw", CLEAN | {"pyvenv.cfg": b"", "lib/site-packages/a.py": b""}
    ),
    "backups": CLEAN | under("backup", OTHER) | under("old_2", OTHER),
    "backup beside": under("hw", CLEAN) | under("hw-backup", OTHER),
    "template on top": STUBS | under("mine", CLEAN),
    "template beside": under("handout", STUBS) | under("mine", CLEAN),
    "equal copies": CLEAN | {"sums (1).py": WORK["sums.py"].replace(b"\n", b"\r\n")},
    "zip in a zip": {"inner.ZIP": zipped(CLEAN), "report.pdf": b""},
    "old zip beside": CLEAN | {"sent.zip": zipped(OTHER), "broken.zip": b"no"},
    "canvas": {f"onestudent_LATE_101_900{i}_{n}": d for i, (n, d) in enumerate(CLEAN.items())},
    "moodle": {f"Student One_301_assignsubmission_file_{n}": d for n, d in CLEAN.items()},
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_form_reads_as_a_clean_submission(read, form):
    result = read(SAME_AS_CLEAN[form])
    result.files.pop("pyvenv.cfg", None)
    assert (result.files, result.problems, result.notes) == (CLEAN, {}, [])


@pytest.mark.parametrize(
    "name",
    [
        "Loaded_Dice.PY",
        "loaded_dice (1).py",
        "loaded_dice(2)-1.py",
        "loaded_dice - Copy (2).py",
        "loaded_dice copy 2.py",
        "loaded-dice.py",
        "loaded_dice.py.txt",
        "loaded_dice-0f8fad5b-d9cb-469f-a165-70867728950e.py",
        "onestudent_101_9001_loaded_dice-1.py",
        "part 4/loaded_dice.py",
    ],
)
def test_renamed_part_is_found_and_noted(read, name):
    result = read(without("loaded_dice.py") | {name: WORK["loaded_dice.py"]})
    assert result.files.items() >= CLEAN.items() and not result.problems
    assert result.notes[0].endswith(f"{name} was read as loaded_dice.py.")


def test_two_different_copies_cost_only_that_part(read):
    result = read(CLEAN | {"sums (1).py": b"OTHER = 1\n"})
    assert result.files == without("sums.py")
    assert list(result.problems) == ["sums"]
    assert "sums (1).py" in result.problems["sums"] and "Keep only one" in result.problems["sums"]


def test_work_wins_over_the_untouched_template(read):
    result = read(CLEAN | {"sums.py": STUBS["sums.py"], "sums (1).py": WORK["sums.py"]})
    assert (result.files, result.problems) == (CLEAN, {})


def test_rival_zips_are_ambiguous_only_where_they_differ(read):
    result = read({"a.zip": zipped(CLEAN), "b.zip": zipped(CLEAN | {"sums.py": b"OTHER = 1"})})
    assert (result.files, list(result.problems)) == (without("sums.py"), ["sums"])


def test_deeper_copy_loses_with_a_note(read):
    result = read(CLEAN | {"try/sums.py": b"OTHER = 1"})
    assert result.files["sums.py"] == WORK["sums.py"]
    assert "was graded, not" in result.notes[0] and "try/sums.py" in result.notes[0]


@pytest.mark.parametrize(
    "instead, cause",
    [
        ({}, "sums.py is missing."),
        ({"sums_final.py": b"X = 1"}, "sums_final.py is meant, rename it"),
        ({"sums.py": "X = 1".encode("utf-16")}, "UTF-16"),
        ({"sums.py": b"#" * 1_000_001}, "limit of 1 MB"),
    ],
)
def test_unusable_part_is_a_problem_and_not_a_note(read, instead, cause):
    result = read(without("sums.py") | instead)
    assert (list(result.problems), result.notes) == (["sums"], [])
    assert cause in result.problems["sums"]


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"hw.ipynb": b"{}"}, "hw.ipynb is damaged"),
        ({"work.rar": b"Rar!"}, "Hand in a .zip"),
        ({"work.zip": b"Rar!"}, "not really a zip"),
        ({"work.zip": zipped(CLEAN)[:-30]}, "damaged"),
        ({"essay.pdf": b""}, "essay.pdf"),
        ({}, "holds no files"),
    ],
)
def test_wrong_kind_of_submission_names_the_cause(read, files, cause):
    assert_refused(read(files), cause)


def test_bytes_are_kept_as_sent(read):
    sent = {"sums.py": b"\xef\xbb\xbfX = 1\r\n", "stats.py": b"# coding: latin-1\n# \xe9\n"}
    assert read(CLEAN | sent).files == CLEAN | sent


def test_edited_given_file_is_left_out_with_a_note(read):
    result = read(CLEAN | {"units.py": UNITS + b"X = 1", "units/__init__.py": b""})
    assert result.files == CLEAN and "units.py differs" in result.notes[0]


def test_packages_and_small_data_come_along(read):
    extra = {"lib/__init__.py": b"", "lib/units.py": b"X = 1", "data/table.npy": b"\0"}
    result = read(under("hw", CLEAN | extra | {"big.npy": bytes(1_000_001), "a.so": b""}))
    assert result.files == CLEAN | extra
    assert "Left out" in result.notes[0] and "big.npy" in result.notes[0]


def test_renamed_helper_gets_its_name_back_unless_it_is_taken(read):
    result = read(
        WORK
        | {
            "a-1.py": b"1",
            "b.py": b"1",
            "b (1).py": b"2",
            "c-1.py": b"1",
            "c-2.py": b"2",
            "run_1_2_d.py": b"1",
        }
    )
    assert result.files == WORK | {"a.py": b"1", "b.py": b"1", "run_1_2_d.py": b"1"}
    assert "none is your c.py" in result.notes[0]


@pytest.mark.parametrize("name", ["random.py", "numpy.py", "scipy/__init__.py"])
def test_helper_named_like_a_library_is_left_out(read, name):
    result = read(CLEAN | {name: b"X = 1"})
    assert result.files == CLEAN and "gives the library" in result.notes[0]


def test_folder_is_where_the_parts_lie(tmp_path):
    write(tmp_path, under("a/b", CLEAN) | {"hw.zip": zipped(CLEAN)})
    assert read_submission(tmp_path / "a").folder == tmp_path / "a" / "b"
    assert read_submission(tmp_path / "hw.zip").folder is None


def test_single_file_is_a_submission(tmp_path):
    assert list(read_submission(write(tmp_path, CLEAN) / "sums.py").files) == ["sums.py"]


def test_path_that_is_not_there_is_a_wrong_call(tmp_path):
    with pytest.raises(CommandError, match="nowhere"):
        read_submission(tmp_path / "nowhere")


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_are_followed_only_inside_a_folder(tmp_path):
    write(tmp_path, {"private/sums.py": b"SECRET", "private/key.py": b"SECRET"})
    folder = write(tmp_path / "hw", without("sums.py"))
    for name, target in {
        "sums.py": "../private/sums.py",
        "key.py": "../private/key.py",
        "lib": "../private",
        "loop.py": "loop.py",
        "alias.py": "tools.py",
    }.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.py")
    result = read_submission(folder)
    assert result.files == without("sums.py") | {"alias.py": CLEAN["tools.py"]}
    assert "link to outside" in result.problems["sums"]


def test_links_inside_a_zip_or_its_environment_are_harmless(tmp_path):
    links = {link("alias.py"): b"tools.py", link("my env/bin/python"): b"/usr/bin/python3"}
    result = read_zip(tmp_path, zipped(CLEAN | LITTER | links))
    assert result.files == CLEAN | {"alias.py": CLEAN["tools.py"]}


def test_backslashes_in_a_zip_separate_folders(tmp_path):
    assert read_zip(tmp_path, zipped({f"hw\\{n}": d for n, d in CLEAN.items()})).files == CLEAN


@pytest.mark.parametrize("name", ["../a.py", "a/../../a.py", "/a.py", "C:\\a.py", link("a.py")])
def test_zip_that_leads_outside_is_refused(tmp_path, name):
    assert_refused(read_zip(tmp_path, zipped(CLEAN | {name: b"../secret"})), "leads outside")


def test_encrypted_zip_is_refused(tmp_path):
    data = bytearray(zipped(CLEAN))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert_refused(read_zip(tmp_path, data), "password")


def test_zip_with_unbounded_compression_is_refused(tmp_path):
    assert_refused(read_zip(tmp_path, zipped(CLEAN, zipfile.ZIP_BZIP2)), "Deflate")


def test_zip_bomb_is_refused_without_unpacking(tmp_path):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("sums.py", b"")
        archive.filelist[0].file_size = 10**12
    start = time.process_time()
    assert_refused(read_zip(tmp_path, stream.getvalue()), "unpacks to more than 200 MB")
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    "limit, cause",
    [("MAX_FILES", "files"), ("MAX_INDEX_BYTES", "files"), ("MAX_ZIP_BYTES", "larger than")],
)
def test_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, len(CLEAN) - 1)
    assert_refused(read_zip(tmp_path, zipped(CLEAN)), cause)


def test_endless_nesting_ends(tmp_path):
    data = zipped(CLEAN)
    for _ in range(20):
        data = zipped({"a.zip": data})
    assert_refused(read_zip(tmp_path, data), "a.zip")


def test_reading_a_folder_does_not_import_zipfile():
    code = """if True:
        import pathlib, sys
        sys.modules["zipfile"] = None
        from rlgrade.key.opening import open_assignment
        from rlgrade.submission.reading import read_submission
        folder = pathlib.Path(sys.argv[1])
        print(*read_submission(folder / "reference", open_assignment(folder)).files)
    """
    output = subprocess.check_output([sys.executable, "-c", code, tiny.TINY])
    assert output.split() == [b"sums.py", b"stats.py", b"dice.py"]


WHOLE = zipped(CLEAN)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, len(WHOLE) - 1), st.integers(0, 255), max_size=4))
def test_damaged_zip_never_raises_and_accounts_for_each_part(tmp_path_factory, damage):
    data = bytes(damage.get(i, byte) for i, byte in enumerate(WHOLE))
    result = read_zip(tmp_path_factory.getbasetemp() / "damaged", data)
    assert all((f"{part}.py" in result.files) != (part in result.problems) for part in PARTS)


PIECES = st.sampled_from(
    ["sums", ".py", "/", "\\", "..", ".", " (1)", "a", "é", "\x1b", "\n", ".zip"]
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.lists(PIECES, min_size=1, max_size=6).map("".join), max_size=5))
def test_any_names_give_safe_paths_and_printable_messages(tmp_path_factory, names):
    data = zipped(CLEAN | dict.fromkeys(names, b"X = 2"))
    result = read_zip(tmp_path_factory.getbasetemp() / "names", data)
    assert not any({"", ".", ".."} & set(path.split("/")) for path in result.files)
    assert all(
        text.isprintable() for text in [*result.notes, *result.problems.values(), *result.files]
    )


@pytest.mark.parametrize(
    ("is_stub", "other", "is_listed"),
    [
        (False, "sums_final.py", True),
        (False, "Copy of sums.py", True),
        (False, "final.tgz", True),
        (False, "damaged.zip", True),
        (True, "sums.txt", True),
        (True, "homework.ipynb", True),
        (False, "homework.ipynb", False),
        (True, "helpers.py", False),
        (True, "test_sums.py", False),
        (True, "requirements.txt", False),
        (True, "sums.png", False),
    ],
)
def test_a_file_that_may_hold_a_parts_work_is_listed(is_stub, other, is_listed, tmp_path):
    (tmp_path / "sums.py").write_bytes(b"" if is_stub else b"work = 1")
    (tmp_path / other).write_bytes(b"work = 2")
    assert read_submission(tmp_path).passed_over == {"sums": [other] if is_listed else []}


@pytest.mark.parametrize("name", ["homework 3.py", "Solution.PY", "hw/mine.py"])
def test_a_lone_file_of_any_name_is_the_only_part(name, tmp_path):
    beside = {"units.py": UNITS, "test_assignment.py": b"", "report.pdf": b""}
    write(tmp_path / "folder", {name: b"X = 1"} | beside)
    write(tmp_path, {"sent.zip": zipped({name: b"X = 1"} | beside)})
    for path in ("folder", f"folder/{name}", "sent.zip"):
        result = reading.read_submission(tmp_path / path, with_parts("sums"))
        assert (result.files["sums.py"], result.problems) == (b"X = 1", {})
        assert result.notes[0].endswith("was read as sums.py.")


@pytest.mark.parametrize(
    ("parts", "names"), [(["sums"], ["a.py", "b.py"]), (["sums", "stats"], ["a.py"])]
)
def test_no_guess_is_made_among_several_files_or_parts(parts, names, tmp_path):
    write(tmp_path, dict.fromkeys(names, b"X = 1"))
    result = reading.read_submission(tmp_path, with_parts(*parts))
    assert not result.files and "none of the handout's .py files" in result.problems["sums"]
