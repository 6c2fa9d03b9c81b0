"""--json, --html and --out replace only what rlgrade wrote, and never leave half a file."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import tiny
from classes import write, zipped
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from support import ROOT, config
from tiny import rlgrade

FIRST_RELEASE = ROOT / "tests" / "stored" / "0.1.0"
RIGHT = (tiny.REFERENCE / "dice.py").read_bytes()
DICE = ("--only", "dice")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs links or /dev")

# Each command, the file that it writes, and an edit of that file.
COMMANDS = {
    "check": (
        ["check", *DICE, "--json", "out.json"],
        "out.json",
        (b'"output": "', b'"output": "A'),
    ),
    "grade": (["grade", ".", *DICE, "--json", "out.json"], "out.json", (b": 30", b": 31")),
    "diff": (["diff", ".", *DICE, "--html", "out.html"], "out.html", (b"<body>", b"<body>A note")),
    "build": (
        ["build", "--out", ".", "--config", "course.toml"],
        "handout.zip",
        (b"ME.md", b"ME.MD"),
    ),
}


@pytest.fixture
def work(tmp_path):
    config(tmp_path, 'parts = ["dice"]')
    return write(tmp_path, {"dice.py": RIGHT})


@pytest.mark.parametrize("command, name, edit", COMMANDS.values(), ids=COMMANDS)
def test_output_replaces_an_empty_file_and_its_own_but_no_other(work, command, name, edit):
    path = work / name
    path.touch()
    for _ in range(2):
        done = rlgrade(*command, cwd=work)
        assert done.returncode == 0 and path.stat().st_size, done.stderr
    for users in (path.read_bytes().replace(*edit), b"mine", zipped({"mine.txt": b""})):
        path.write_bytes(users)
        done = rlgrade(*command, cwd=work)
        assert (done.returncode, done.stdout) == (2, "") and "left as it is" in done.stderr
        assert path.read_bytes() == users
    assert not list(work.glob(".*.part"))


@pytest.mark.parametrize(
    "command", [["check", "--json", "dice.py"], ["grade", "s.zip", "--json", "s.zip"]]
)
def test_json_does_not_replace_the_work(work, command):
    files = {"dice.py": RIGHT, "s.zip": zipped({"dice.py": RIGHT})}
    assert rlgrade(*command, cwd=write(work, files)).returncode == 2
    assert {name: (work / name).read_bytes() for name in files} == files


@pytest.mark.parametrize(
    "kind, stored",
    [("grade", "results.json"), ("diff", "diff.html")],
)
def test_output_of_the_first_release_is_replaced(work, kind, stored):
    command, name, _ = COMMANDS[kind]
    before = Path(shutil.copy(FIRST_RELEASE / stored, work / name)).stat().st_ino
    assert rlgrade(*command, cwd=work).returncode == 0 and (work / name).stat().st_ino != before


def test_zip_without_a_seal_is_replaced_unless_a_file_was_added(work):
    command = COMMANDS["build"][0]
    rlgrade(*command, cwd=work)
    with zipfile.ZipFile(work / "handout.zip", "a") as archive:
        archive.comment = b""  # As the first release wrote it.
    assert rlgrade(*command, cwd=work).returncode == 0
    with zipfile.ZipFile(work / "handout.zip", "a") as archive:
        archive.comment = b""
        archive.writestr("notes.pdf", b"mine")
    assert rlgrade(*command, cwd=work).returncode == 2


def test_json_does_not_replace_a_result_of_a_class(work):
    shutil.copy(FIRST_RELEASE / "canvas/results/101.json", work / "out.json")
    assert rlgrade(*COMMANDS["grade"][0], cwd=work).returncode == 2


@posix_only
def test_json_goes_to_standard_output_wherever_that_leads(work):
    command = [sys.executable, "-m", "rlgrade", "check", *DICE, "--json", "/dev/stdout"]
    command += ["--assignment", tiny.TINY]
    piped = subprocess.run(command, cwd=work, stdout=subprocess.PIPE, encoding="utf-8").stdout
    (work / "log").write_text("before\n")
    with (work / "log").open("a") as log:
        subprocess.run(command, cwd=work, stdout=log)
    first, logged = (work / "log").read_text("utf-8").split("\n", 1)
    assert first == "before"
    assert [json.JSONDecoder().raw_decode(text)[0]["score"] for text in (piped, logged)] == [30, 30]


@posix_only
def test_link_is_followed_and_a_file_keeps_its_mode(work):
    command = COMMANDS["check"][0]
    (work / "out.json").symlink_to("dice.py")
    assert rlgrade(*command, cwd=work).returncode == 2 and (work / "dice.py").read_bytes() == RIGHT
    (work / "out.json").unlink()
    (work / "real.json").touch(mode=0o600)
    (work / "out.json").symlink_to("real.json")
    assert rlgrade(*command, cwd=work).returncode == 0 and (work / "out.json").is_symlink()
    assert json.loads((work / "real.json").read_text())["score"] == 30
    assert (work / "real.json").stat().st_mode & 0o777 == 0o600


def test_full_disk_keeps_all_the_earlier_files(tmp_path, monkeypatch):
    class Full(io.FileIO):
        def write(self, data):
            if data == b"second":
                raise OSError(28, "No space left on device")
            return super().write(data)

    write(tmp_path, {"a": b"earlier", "b": b"earlier"})
    monkeypatch.setattr(outputs, "open", Full, raising=False)
    with pytest.raises(CommandError, match="No space left"):
        outputs.write_outputs({tmp_path / "a": b"first", tmp_path / "b": b"second"}, bool)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        "ab", b"earlier"
    )
