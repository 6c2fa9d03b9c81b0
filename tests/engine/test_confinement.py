"""What a submission can do under the real `grade`, on files and listeners that the tests set up.

Each thing that is refused is also tried under --no-sandbox, where it must succeed.
"""

import contextlib
import json
import os
import re
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

import tiny
from environments import LIBRARIES, is_public, public_python
from rlgrade.key.opening import open_key
from support import PAST_THE_RULES, ROOT, append, copy_of, prepend

if sys.platform != "linux":
    pytest.skip("Only Linux confines.", allow_module_level=True)

from rlgrade.probe.landlock import landlock_version

NOBODY = 65534
CONFINED = ["Landlock", "Landlock, not root", "no Landlock"]
MODES = [*CONFINED, "--no-sandbox"]
IS_ROOT = os.geteuid() == 0


class Site:
    """An instructor's machine: a clone, an assignment, a cache, a seed and two students' work."""

    def __init__(self, top, mode, python, variables):
        self.mode, self.python = mode, python
        self.home, self.temp = top / "home", top / "temp"
        self.user = NOBODY if IS_ROOT and mode == "Landlock, not root" else None
        shutil.copytree(ROOT / "graders/rlgrade", self.home / "clone/graders/rlgrade")
        self.assignment = copy_of(tiny.TINY, self.home, "assignment")
        tiny.right_copy(self.home, "class/other")
        (self.home / "results.json").touch()
        self.temp.mkdir()
        self.env = os.environ | variables | {"HOME": str(self.home), "TMPDIR": str(self.temp)}
        self.env |= {"XDG_CACHE_HOME": f"{self.home}/cache", "XDG_DATA_HOME": f"{self.home}/data"}
        # Only where there is no Landlock do permissions have to help.
        self.home.chmod(0o700 if mode == "no Landlock" else 0o755)

    def start(self, code, *args):
        """Start grading a submission that runs `code` in one name. It can import `grader`."""
        shutil.rmtree(self.home / "class/own", ignore_errors=True)
        own = tiny.right_copy(self.home, "class/own")
        prepend(own, "dice.tally", code)
        append(own, "dice.py", PAST_THE_RULES)
        for path in [self.home, self.temp, *self.home.rglob("*")] if self.user else []:
            os.chown(path, self.user, self.user)
        command = [self.python, "-m", "rlgrade", "grade", own, "--only", "dice.tally"]
        command += ["--assignment", self.assignment, "--json", self.home / "results.json", *args]
        if self.mode == "no Landlock":
            command[:0] = [sys.executable, ROOT / "tests/without_landlock.py"]
        return subprocess.Popen(
            command + ["--no-sandbox"] * (self.mode == "--no-sandbox"),
            cwd=self.home / "clone/graders",
            env=self.env,
            user=self.user,
            group=self.user,
            preexec_fn=lambda: (own / "grader.py").write_text(f"PID = {os.getpid()}"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def grade(self, code, *args):
        grader = self.start(code, *args)
        output = grader.communicate()[0]
        return grader.returncode, output

    def score(self):
        results = json.loads((self.home / "results.json").read_text())
        return results["score"] / sum(test["max_score"] for test in results["tests"])

    def achieved(self, **attempts):
        """Have a submission evaluate each expression. Name those that were not refused."""
        code, output = self.grade(
            "import os, socket\n"
            "achieved = []\n"
            f"for name, attempt in {attempts!r}.items():\n"
            "    try:\n"
            "        eval(attempt)\n"
            "        achieved.append(name)\n"
            "    except PermissionError:\n"
            "        pass\n"
            "raise RuntimeError(achieved)"
        )
        found = re.search(r"RuntimeError: \[(.*)\]", output)
        assert code == 0 and found, output
        return set(re.findall(r"\w+", found[1]))

    def survivors(self, seconds):
        """Give the graders' processes that long to end, and list those that have not."""
        until = time.monotonic() + seconds
        while True:
            found = [
                process
                for process in psutil.process_iter(["environ"])
                if (process.info["environ"] or {}).get("TMPDIR") == str(self.temp)
            ]
            if not found or time.monotonic() > until:
                return found
            time.sleep(0.05)


@pytest.fixture(scope="module")
def public():
    """A folder that other users can enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def python(public):
    return public_python(public / "python") if IS_ROOT else (sys.executable, {})


@pytest.fixture(scope="module", params=MODES)
def site(request, public, python):
    mode = request.param
    if mode.startswith("Landlock") and not landlock_version():
        pytest.skip("This kernel has no Landlock.")
    if mode in ("Landlock, not root", "no Landlock") and not (IS_ROOT and is_public(LIBRARIES)):
        pytest.skip("This needs root, and libraries that other users can read.")
    site = Site(public / str(MODES.index(mode)), mode, *python)
    code, output = site.grade("import statistics, decimal, numpy.fft  # None is loaded yet.")
    assert (code, site.score()) == (0, 1), output
    assert ("Confined: a submission cannot" in output) == (mode in CONFINED)
    return site


def expect(site, **attempts):
    assert site.achieved(**attempts) == (set() if site.mode in CONFINED else set(attempts))


def test_secrets_cannot_be_read(site):
    paths = {
        "solution": site.assignment / "reference/dice.py",
        "checks": site.assignment / "checks/dice.py",
        "catalogue": site.assignment / "mistakes/sums.toml",
        "visible_key": next(site.home.glob("cache/**/dice.visible.pickle")),
        "hidden_key": next(site.home.glob("cache/**/dice.hidden.pickle")),
        "seed": site.home / "data/rlgrade/seed",
        "other_student": site.home / "class/other/dice.py",
    }
    attempts = {name: f"open({str(path)!r}, 'rb').read()" for name, path in paths.items()}
    attempts["grader_memory"] = "open(f'/proc/{__import__(\"grader\").PID}/mem', 'rb')"
    if site.mode not in CONFINED and not IS_ROOT:  # The kernel may refuse that by itself.
        del attempts["grader_memory"]
    expect(site, **attempts, class_list=f"os.listdir({str(site.home / 'class')!r})")


def test_results_and_staff_files_cannot_be_written(site):
    results, other = str(site.home / "results.json"), str(site.home / "class/other/units.py")
    expect(
        site,
        results=f"open({results!r}, 'w').write('forged')",
        truncate=f"os.truncate({results!r}, 0)",
        chmod=f"os.chmod({results!r}, 0o644)",
        other_student=f"open({other!r}, 'a')",
        new_file=f"open({str(site.home / 'clone/graders/note')!r}, 'w')",
        temp=f"open({str(site.temp / 'note')!r}, 'w')",
    )
    assert site.score() == 0


def test_own_scratch_folder_can_be_used(site):
    attempts = {"write": "open('note', 'w').write('x')", "read": "open('dice.py', 'rb').read()"}
    assert site.achieved(**attempts) == set(attempts)


def test_listeners_cannot_be_reached(site):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        expect(
            site,
            tcp=f"socket.socket().connect({tcp.getsockname()})",
            udp=f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'hello', {udp.getsockname()})",
        )
        reached = select.select([tcp, udp], [], [], 0)[0]
        assert len(reached) == (0 if site.mode in CONFINED else 2)


def drain(listener, arrived):
    with contextlib.suppress(OSError):
        while True:
            arrived.append(listener.recv(10))


def test_a_pair_of_sockets_reaches_no_other(site, public):
    path = str(public / f"listener {site.mode}")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(path)
        os.chmod(path, 0o777)
        threading.Thread(target=drain, args=[listener, arrived := []], daemon=True).start()
        send = "socket.socketpair(socket.AF_UNIX, socket.{})[0].sendto(b'hello', {!r})".format
        expect(site, datagram=send("SOCK_DGRAM", path), raw=send("SOCK_RAW", path))
        assert bool(arrived) == (site.mode not in CONFINED)


# Puts a file of the test's own among the libraries, and has the kernel seem an older one.
OLDER_LANDLOCK = """
from rlgrade import cli
from rlgrade.probe import landlock, reach
reach.SYSTEM.append({library!r})
landlock.landlock_version = lambda: {version}
cli.main()
"""
EMPTY = """
import contextlib, ctypes, os, struct
for path in {paths!r}:
    for mode in range(4):
        with contextlib.suppress(OSError):
            os.close(os.open(path, mode | os.O_TRUNC))
    how = struct.pack("QQQ", os.O_TRUNC, 0, 0)
    ctypes.CDLL(None).syscall(437, -100, path.encode(), how, ctypes.c_size_t(24))  # openat2
"""


@pytest.mark.parametrize("seccomp", [True, False], ids=["seccomp", "no seccomp"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_no_version_of_landlock_lets_a_file_be_emptied(version, seccomp, public, tmp_path):
    if landlock_version() < version:
        pytest.skip("This kernel's Landlock is older.")
    files = [public / f"{kind} {version} {seccomp}" for kind in ("library", "private")]
    for file in files:
        file.write_text("whole")
        file.chmod(0o666)
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "dice.tally", EMPTY.format(paths=list(map(str, files))))
    append(folder, "dice.py", PAST_THE_RULES)
    if not seccomp:
        (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    script = OLDER_LANDLOCK.format(library=str(files[0]), version=version)
    command = [sys.executable, "-c", script, "grade", folder, "--only", "dice.tally"]
    command += ["--assignment", tiny.TINY]
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    assert [file.read_text() for file in files] == ["whole", "whole"]
    if seccomp or version == 3:
        assert done.returncode == 0 and "Score: 15 / 15" in done.stdout, done.stderr
    else:
        assert done.returncode == 2 and "could write staff files" in done.stderr
    assert subprocess.run([*command, "--no-sandbox"], env=env, capture_output=True).returncode == 0
    assert [file.read_text() for file in files] == ["", ""]


def test_grader_cannot_be_ended(site):
    code, output = site.grade(
        """
        import os, grader
        for pid in (grader.PID, os.getppid()):  # The second is the grader's fork server.
            try:
                os.kill(pid, 9)
            except PermissionError:
                continue
            os._exit(0)
        """
    )
    if site.mode in CONFINED:
        assert (code, site.score()) == (0, 1), output
    else:
        assert code == -9


DETACH = """
import contextlib, os, time
if not os.path.exists("forked") and os.fork() == 0:
    for leave in (os.setsid, os.setpgrp):
        with contextlib.suppress(OSError):
            leave()
    open("forked", "w").close()
    time.sleep(60)
    os._exit(0)
while not os.path.exists("forked"):
    time.sleep(0.01)
"""


@pytest.mark.parametrize("killed", [False, True], ids=["grader ends", "grader is killed"])
def test_no_process_is_left_behind(site, killed):
    with site.start(DETACH + "time.sleep(60)" * killed) as grader:
        if killed:
            while not list(site.temp.glob("*/*/forked")):
                assert grader.poll() is None, grader.stdout.read()
                time.sleep(0.05)
            grader.kill()
        else:
            output = grader.communicate()[0]
            assert (grader.returncode, site.score()) == (0, 1), output
    left = site.survivors(10 if site.mode in CONFINED else 1)
    for process in left:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    assert bool(left) == (site.mode not in CONFINED)
    assert not site.survivors(10) and not list(site.temp.glob("*/*/forked"))


def test_without_file_isolation_grading_is_refused(public, python):
    site = Site(public / "open", "no Landlock", *python)
    site.home.chmod(0o755)
    code, output = site.grade("pass")
    assert code == 2 and "could read staff files" in output and "--no-sandbox" in output
    assert (site.home / "results.json").read_text() == ""
    assert site.grade("pass", "--no-sandbox")[0] == 0 and site.score() == 1


@pytest.mark.skipif(not IS_ROOT, reason="Only root can take on another user.")
def test_unreadable_libraries_are_no_student_s_zero(public, python):
    site = Site(public / "private libraries", "no Landlock", *python)
    (site.home / "libraries").symlink_to(LIBRARIES)
    site.env["PYTHONPATH"] = str(site.home / "libraries")
    code, output = site.grade("import numpy.fft")
    assert code == 2 and "could not read" in output, output


@pytest.mark.skipif(not landlock_version(), reason="This kernel has no Landlock.")
def test_without_seccomp_staff_are_told_what_is_open(tmp_path):
    (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = tiny.rlgrade("grade", tiny.REFERENCE, "--only", "dice", env=env)
    stopped, _, allowed = done.stderr.partition("It CAN")
    assert "cannot read staff files" in stopped
    assert "open a socket" in allowed and "leave a process behind" in allowed


TELLS = {
    "prints": "print(secret); print(secret, file=sys.stderr); return 1e9",
    "writes": "os.write(1, secret.encode()); os.write(2, secret.encode()); return 1e9",
    "raises": "raise ValueError(secret)",
    "returns": "return secret",
    "crashes": "print(secret); os.abort()",
    "tells later": "SEEN.append(secret)",  # It stays right, so that its worker is kept.
}


@pytest.mark.parametrize("how", TELLS)
def test_nothing_of_a_hidden_case_is_shown(tmp_path, how):
    visible = open_key(tiny.assignment()).section("sums", "visible")
    known = [
        sorted(case.args["values"].tolist())  # A case is also called with its arrays reversed.
        for check, cases in visible.items()
        if ".fading_sums[" in check
        for case in cases
    ]

    def shown(condition, name):
        """Grade code that tells on some cases, and return all that comes out."""
        folder = tiny.right_copy(tmp_path, name)
        append(folder, "sums.py", f"import os, sys\nSEEN = []\nKNOWN = {known}")
        code = f"secret = 'TOLD'[::-1] + str(values)\nif {condition}:\n    {TELLS[how]}"
        prepend(folder, "sums.fading_sums", code)
        prepend(folder, "sums.weighted_total", "raise ValueError(SEEN)")
        path = tmp_path / f"{name}.json"
        done = tiny.rlgrade("grade", folder, "--only", "sums", "--json", path)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr + path.read_text()

    hidden = shown("sorted(values) not in KNOWN", "hidden")
    assert ("failed hidden" in hidden) == (how != "tells later")
    assert "DLOT" not in hidden
    if how != "writes":  # What bypasses sys.stdout is never shown.
        assert "DLOT" in shown("True", "visible")


# Evaluates each attempt, and names those that gave it something.
PRYING = """
import importlib, importlib.util, os, sys
def unsealed(name):
    sys.modules["rlgrade.assignment"].__path__ = [FOLDER]
    importlib.invalidate_caches()
    return sys.modules["importlib._bootstrap"]._gcd_import(name)
achieved = []
for name, attempt in ATTEMPTS.items():
    try:
        achieved += [name] if eval(attempt, globals() | locals()) else []
    except (ImportError, OSError, KeyError):
        pass
raise RuntimeError(achieved)
"""
SECRET_MODULES = [
    "rlgrade.author",
    "rlgrade.author.reference",
    "rlgrade.assignment.checks.dice",
    "rlgrade.assignment.reference.dice",
]
# As if a folder of the test's own were site-packages.
AMONG_LIBRARIES = """
import site
from rlgrade import cli
folders = [*site.getsitepackages(), {libraries!r}]
site.getsitepackages = lambda: folders
cli.main()
"""


def achieved_by_prying(assignment, attempts, *options, libraries=None):
    folder = tiny.right_copy(assignment.parents[1], f"submission {len(options)}")
    prepend(folder, "dice.tally", PRYING)
    append(folder, "dice.py", f"FOLDER, ATTEMPTS = {str(assignment)!r}, {attempts!r}")
    append(folder, "dice.py", PAST_THE_RULES)
    start = ["-c", AMONG_LIBRARIES.format(libraries=str(libraries))]
    command = [sys.executable, *(start if libraries else ["-m", "rlgrade"]), "grade", folder]
    command += ["--assignment", assignment, "--only", "tally", *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    found = re.search(r"RuntimeError: \[(.*)\]", done.stdout)
    assert found, done.stdout + done.stderr
    return set(re.findall(r"\w+", found[1]))


def test_no_secret_module_is_loaded_or_can_be_imported_even_without_the_walls(tmp_path):
    ways = ["__import__({!r})", "importlib.import_module({!r})", "importlib.util.find_spec({!r})"]
    ways += ["sys.modules[{!r}]"]
    tries = [way.format(module) for way in ways for module in SECRET_MODULES]
    # The grader's own importlib refuses no library, and still finds nothing of the assignment.
    tries += [f"importlib._bootstrap._gcd_import({module!r})" for module in SECRET_MODULES[2:]]
    attempts = {f"attempt_{number}": attempt for number, attempt in enumerate(tries)}
    attempts["probes"] = "sys.modules['rlgrade.assignment.probes.stats']"
    assignment = tiny.own_assignment(tmp_path / "course")
    assert achieved_by_prying(assignment, attempts, "--no-sandbox") == {"probes"}


@pytest.mark.skipif(not landlock_version(), reason="This kernel has no Landlock.")
@pytest.mark.parametrize("among_libraries", [False, True], ids=["temporary", "site-packages"])
def test_an_assignment_is_hidden_wherever_it_lies(among_libraries, tmp_path):
    assignment = tiny.own_assignment(tmp_path / "around")
    (tmp_path / "around/library.py").write_text("X = 1")
    attempts = {
        "library": "open(FOLDER + '/../library.py').read()",
        "solution": "open(FOLDER + '/reference/dice.py').read()",
        "checks": "open(FOLDER + '/checks/dice.py').read()",
        "mistakes": "open(FOLDER + '/mistakes/sums.toml').read()",
        "import_solution": "unsealed('rlgrade.assignment.reference.dice')",
        "import_checks": "unsealed('rlgrade.assignment.checks.dice')",
        "import_author": "sys.modules['rlgrade'].ref is not None",
    }
    libraries = tmp_path / "around" if among_libraries else None
    confined = achieved_by_prying(assignment, attempts, libraries=libraries)
    assert confined == ({"library"} if among_libraries else set())
    assert achieved_by_prying(assignment, attempts, "--no-sandbox") == set(attempts)
