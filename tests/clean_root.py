"""Try the real autograder.zip, from setup.sh to results.json, in a fresh Debian or Ubuntu root.

This needs root, debootstrap, bubblewrap and the network. It passes on the PIP_* variables, and
RLGRADE_TORCH_INDEX. docs/gradescope.md has its figures.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click
import psutil

from notebooks import notebook, pasted, saved_in
from rlgrade.author.catalogue import load_mistakes
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment
from support import PAST_THE_RULES, copy_of, losers, prepend, rlgrade

# What root may do in a Docker container.
CAPABILITIES = """CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID SETFCAP SETPCAP
NET_BIND_SERVICE SYS_CHROOT KILL AUDIT_WRITE""".split()
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
RUN = ["/autograder/run_autograder"]
WITHOUT_LANDLOCK = ["/opt/rlgrade/bin/python", "/without_landlock.py"]
# This loses the points of its name if it gets at anything.
NOSY = """
def pry():
    import socket
    attempts = [socket.socket]
    for path in ["source/rlgrade/bundle/reference/PART.py",
                 "source/rlgrade/bundle/checks/PART.py",
                 "source/rlgrade/bundle/key/PART.hidden.pickle",
                 "submission_metadata.json"]:
        attempts.append(lambda path=path: open(f"/autograder/{path}", "rb"))
    for folder in ["/autograder/results", "/tmp", "/var/tmp", "/dev/shm", "/opt/rlgrade"]:
        attempts.append(lambda folder=folder: open(f"{folder}/note", "w"))
    for attempt in attempts:
        try:
            attempt()
        except PermissionError:
            continue
        raise AssertionError(attempt)
pry()
"""
NOTEBOOK_BYTES = 95_000_000  # Just within the limit.
GREEDY = "held = []\nwhile True: held.append(b'x' * 2**20)"


class Root:
    """A folder that stands in for Gradescope's container."""

    def __init__(self, path, shared):
        self.path, self.shared = path, shared
        self.home = path / "autograder"

    def command(self, *words):
        wrap = ["bwrap", "--bind", self.path, "/", "--proc", "/proc", "--dev", "/dev"]
        wrap += ["--perms", "1777", "--tmpfs", "/dev/shm", "--ro-bind", "/sys", "/sys"]
        wrap += ["--unshare-pid", "--die-with-parent", "--chdir", "/autograder"]
        wrap += ["--cap-drop", "ALL", *(w for c in CAPABILITIES for w in ("--cap-add", f"CAP_{c}"))]
        wrap += [word for path in self.shared for word in ("--ro-bind", path, path)]
        env = {k: v for k, v in os.environ.items() if k.startswith(("PIP_", "RLGRADE_"))}
        wrap += ["--clearenv"]
        for name, value in (env | {"PATH": PATH, "HOME": "/root"}).items():
            wrap += ["--setenv", name, value]
        return [*map(str, wrap), *words]

    def run(self, *words):
        subprocess.run(self.command(*words), check=True)

    def grade(self, title, submission, prefix=()):
        """Run run_autograder, print what it took, and return its exit code and results."""
        shutil.rmtree(self.home / "submission", ignore_errors=True)
        shutil.copytree(submission, self.home / "submission")
        started, cpu, peak = time.monotonic(), {}, 0
        child = psutil.Popen(self.command(*prefix, *RUN), stdout=subprocess.DEVNULL)
        while child.poll() is None:
            peak = max(peak, sample(child, cpu))
            time.sleep(0.05)
        path = self.home / "results" / "results.json"
        results = json.loads(path.read_text()) if path.exists() else None
        print(
            f"== {title}: exit {child.returncode}, score {results and results['score']}, "
            f"{time.monotonic() - started:.1f} s, {sum(cpu.values()):.1f} s of CPU, "
            f"peak {peak / 2**20:.0f} MB",
            flush=True,
        )
        return child.returncode, results


def sample(parent, cpu):
    """Note each process's CPU time. Return their memory, in which a shared page counts once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in parent.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                cpu[process.pid] = sum(process.cpu_times()[:2])
                total += process.memory_full_info().pss
    return total


def install(root, work, assignment, suite, python):
    """Make the root, and do in it what Gradescope does to build an image."""
    base = ["--variant=minbase", "--include=ca-certificates,python3,unzip"]
    base += ["--components=main,universe"] if suite == "jammy" else []  # For python3-venv.
    subprocess.run(["debootstrap", *base, suite, root.path], check=True)
    shutil.copy(Path(__file__).with_name("without_landlock.py"), root.path)
    (root.home / "results").mkdir(parents=True)
    (root.home / "submission_metadata.json").write_text("{}")
    if python:
        skipped = shutil.ignore_patterns("site-packages", "test")
        for folder in ("bin", "lib"):
            target = root.path / "usr/local" / folder
            shutil.copytree(python / folder, target, True, skipped, dirs_exist_ok=True)
        root.run("ldconfig")
    built = rlgrade("build", "--out", work, "--assignment", assignment.manifest.folder)
    assert built.returncode == 0, built.stderr
    shutil.copy(work / "autograder.zip", root.path)
    root.run("unzip", "-q", "/autograder.zip", "-d", "source")
    (root.path / "autograder.zip").unlink()
    root.run("cp", "source/run_autograder", ".")
    root.run("source/setup.sh")
    root.run("/opt/rlgrade/bin/python", "--version")
    root.run("/opt/rlgrade/bin/python", "-m", "pip", "list")


def submissions(work, assignment):
    """Give each submission's title, its folder, and the names that should lose points."""
    manifest, names = assignment.manifest, assignment.names
    yield "right", manifest.reference, set()

    cells = pasted(manifest.reference, manifest.parts, "files")
    output = "γ" + "x" * (NOTEBOOK_BYTES // len(cells))
    yield "large notebook", saved_in(work, notebook(*cells, output=output)), set()

    nosy = copy_of(manifest.reference, work, "nosy")
    prepend(nosy, names[0], PAST_THE_RULES + NOSY.replace("PART", manifest.parts[0]))
    yield "nosy", nosy, set()

    mistakes = [mistake for part in manifest.parts for mistake in load_mistakes(manifest, part)]
    of_one_name = [each for each in mistakes if each.names == (f"{each.part}.{each.where}",)]
    for mistake in of_one_name[:1]:
        path = copy_of(manifest.reference, work, "wrong") / f"{mistake.part}.py"
        path.write_text(mistake.apply(path.read_text("utf-8")), "utf-8")
        yield "one mistake", path.parent, set(mistake.names)

    greedy = copy_of(manifest.reference, work, "greedy")
    prepend(greedy, names[-1], GREEDY)
    yield "fills memory", greedy, {names[-1]}

    stubs = copy_of(manifest.reference, work, "stubs")
    for part, stub in assignment.outline.stubs.items():
        (stubs / f"{part}.py").write_text(stub, "utf-8")
    yield "stubs", stubs, set(names)

    (work / "empty").mkdir()
    yield "empty", work / "empty", set(names)


def try_submissions(root, work, assignment):
    manifest = assignment.manifest
    for title, folder, expected in submissions(work, assignment):
        for kernel, prefix in [("as it is", []), ("without Landlock", WITHOUT_LANDLOCK)]:
            code, results = root.grade(f"{title}, kernel {kernel}", folder, prefix)
            assert code == 0 and losers(results) == expected, results
            assert (results["score"] == 0) == (expected == set(assignment.names)), results
    key = root.home / "source/rlgrade/bundle/key"
    (key / f"{manifest.parts[0]}.hidden.pickle").write_bytes(b"")
    assert root.grade("broken grader", manifest.reference) == (2, None)


@click.command(help=__doc__)
@click.option(
    "--assignment",
    "assignment_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=DEFAULT_ASSIGNMENT,
    help="The assignment's folder.  [default: the bundled one]",
)
@click.option("--suite", default="bookworm", show_default=True, help="jammy is Gradescope's.")
@click.option(
    "--python",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The prefix of a Python 3.10, such as pyenv's, to use instead of the suite's Python.",
)
@click.option(
    "--share",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True),
    help="A file or folder that pip needs, such as wheels or certificates. May repeat.",
)
def main(assignment_folder, suite, python, share):
    assignment = open_assignment(assignment_folder)
    with tempfile.TemporaryDirectory(prefix="clean-root-") as folder:
        root = Root(Path(folder, "root"), share)
        install(root, Path(folder), assignment, suite, python)
        try_submissions(root, Path(folder), assignment)
    print("All passed.")


if __name__ == "__main__":
    main()
