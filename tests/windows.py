"""Run the built handout's check, pytest and pack in Windows Python, under Wine.

This needs Linux on x86-64 with wine and micromamba and, the first time, the network.
docs/platforms.md says what it shows.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

import click
import platformdirs

from builds import build, contents
from support import SAMPLE, SOLUTIONS, graded, losers

PROGRAMS = {
    "wine": "On Debian or Ubuntu: apt-get install wine wine64",
    "wineserver": "It comes with wine.",
    "micromamba": "It fetches Windows Python from conda-forge: see mamba.readthedocs.io",
}
PYTHON = "3.11"
KNOWN_TO_RUN = ["numpy==2.1.3", "torch==2.13.0"]  # Wine lacks some of what Windows has.
RIGHT = next(folder for folder in SOLUTIONS if folder.name == "vectors")  # It has a helper.
MAX_SECONDS = 1200  # Of one command.


class Windows:
    """Windows Python and its Wine, both kept in one folder."""

    def __init__(self, cache):
        self.cache, self.home = cache, cache / f"python{PYTHON}"
        self.env = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
        self.env |= {
            "WINEPREFIX": str(cache / "wine"),
            "LC_ALL": "C.UTF-8",  # By this, Wine reads the names of files.
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Wine would offer to install these.
            "KMP_AFFINITY": "disabled",  # Without it, torch does not load under Wine 8.
        }

    def install(self, requirements):
        """Fetch whatever the cache lacks. Unlike pip, uv can read markers for another system."""
        uv = self.cache / "tools" / "bin" / "uv"
        if not uv.exists():
            fetch(sys.executable, "-m", "pip", "install", "--target", self.cache / "tools", "uv")
        if not (self.home / "ready").exists():
            shutil.rmtree(self.home, ignore_errors=True)
            where = ["--root-prefix", self.cache / "mamba", "--prefix", self.home]
            what = ["--platform", "win-64", "--channel", "conda-forge", f"python={PYTHON}"]
            fetch("micromamba", "create", "--yes", *where, *what)
            (self.home / "ready").touch()
        where = ["--cache-dir", self.cache / "uv", "--target", self.home / "Lib" / "site-packages"]
        system = ["--python-platform", "windows", "--python-version", PYTHON]
        what = ["--only-binary", ":all:", "--requirement", requirements, *KNOWN_TO_RUN]
        fetch(uv, "pip", "install", "--python", sys.executable, *where, *system, *what)

    def run(self, folder, *words, exit_code):
        """Run `python -m` in a folder, and return what it printed."""
        print(f"== {folder.name}: python -m {' '.join(words)}", flush=True)
        done = subprocess.run(
            ["wine", self.home / "python.exe", "-m", *words],
            cwd=folder,
            env=self.env,
            input=b"",
            capture_output=True,
            timeout=MAX_SECONDS,
        )
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == exit_code, f"It exited {done.returncode}:\n{said}"
        return said

    def stop(self):
        """End the processes of this Wine folder, and no others."""
        subprocess.run(["wineserver", "--kill"], env=self.env)


def fetch(*command):
    if subprocess.run([*command, "--quiet"]).returncode:
        raise click.ClickException(f"This failed: {' '.join(map(str, command))}")


def student_folder(handout, solution):
    """Unpack the handout where a student might, and put a solution in it."""
    folder = handout.parent / f"Zoë's {solution.name}"
    shutil.unpack_archive(handout, folder)
    for path in solution.glob("*.py"):
        (folder / path.name).write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    return folder


def verdicts(results):
    return {test["name"]: test["score"] for test in results["tests"]}


def try_solution(windows, handout, solution, is_right):
    """Hold each of the three commands to what the solution gets on this system."""
    folder, exit_code = student_folder(handout, solution), 0 if is_right else 1
    expected = graded(folder, command="check")
    assert (expected["score"] == 100) == is_right, expected["score"]
    score = f"{expected['score']:g} / 100"

    said = windows.run(folder, "rlgrade", "check", "--json", "results.json", exit_code=exit_code)
    assert f"Score: {score}" in said, said
    results = json.loads((folder / "results.json").read_text("utf-8"))
    assert verdicts(results) == verdicts(expected), said
    assert is_right or "Likely cause:" in said, said

    said = windows.run(folder, "pytest", "--timeout=600", "--junitxml=run.xml", exit_code=exit_code)
    tests = list(xml.parse(folder / "run.xml").iter("testcase"))
    failed = [test.get("name") for test in tests if len(test)]  # A test that passed is empty.
    assert len(tests) == len(expected["tests"]), said
    assert {name.partition("[")[2].partition("-")[0] for name in failed} == losers(expected), said

    said = windows.run(folder, "rlgrade", "pack", exit_code=0)
    assert f"It scores {score}" in said, said
    packed = folder / "submission.zip"
    assert contents(packed).keys() == {path.name for path in solution.glob("*.py")}, said
    assert verdicts(graded(packed, command="check")) == verdicts(expected)
    print(f"Each gave {score}, with these failing: {sorted(losers(expected))}", flush=True)


@click.command(help=__doc__)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("rlgrade-windows"),
    help="Where the downloads are kept.  [default: rlgrade-windows in your cache folder]",
)
def main(cache):
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        lines = [f"{name} is not installed. {PROGRAMS[name]}" for name in missing]
        raise click.ClickException("\n".join(lines))
    cache.mkdir(parents=True, exist_ok=True)
    windows = Windows(cache)
    with tempfile.TemporaryDirectory(prefix="windows-") as folder:
        handout, requirements = Path(folder, "handout.zip"), Path(folder, "requirements.txt")
        print(f"Building the handout, and installing its requirements in {cache}.", flush=True)
        build(handout.parent, course="")
        requirements.write_bytes(contents(handout)["requirements.txt"])
        windows.install(requirements)
        try:
            try_solution(windows, handout, SAMPLE, is_right=False)
            try_solution(windows, handout, RIGHT, is_right=True)
        finally:
            windows.stop()
    print("All passed.")


if __name__ == "__main__":
    main()
