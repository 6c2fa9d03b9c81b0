"""Making submissions, and running the real command on them."""

import ast
import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "reference"
TEMPLATE = ROOT / "student_template"
SAMPLE = ROOT / "tests" / "sample"
SOLUTIONS = sorted(path for path in (ROOT / "tests" / "solutions").iterdir() if path.is_dir())
# For code that tries the walls, most of which the rules would otherwise refuse first.
PAST_THE_RULES = "import sys; sys.modules['rlgrade.probe.rules'].enforced = False"


def rlgrade(*args, cwd=None, **options):
    command = [sys.executable, "-m", "rlgrade", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def run_pytest(folder, *args):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout


def copy_of(folder, tmp_path, name="submission"):
    ignored = shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(folder, tmp_path / name, ignore=ignored))


def edit(folder, file, old, new):
    """Replace text that occurs exactly once."""
    source = (folder / file).read_text("utf-8")
    assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
    (folder / file).write_text(source.replace(old, new), "utf-8")


def append(folder, file, code):
    with (folder / file).open("a", encoding="utf-8") as stream:
        stream.write("\n" + textwrap.dedent(code) + "\n")


def prepend(folder, name, code):
    """Put code at the start of a function, or of a class's __init__."""
    part, _, function = name.partition(".")
    path = folder / f"{part}.py"
    source = path.read_text("utf-8")
    node = next(n for n in ast.parse(source).body if getattr(n, "name", "") == function)
    node = next((n for n in node.body if getattr(n, "name", "") == "__init__"), node)
    first, lines = node.body[0], source.splitlines(keepends=True)
    added = textwrap.indent(textwrap.dedent(code).strip("\n") + "\n", " " * first.col_offset)
    lines.insert(first.lineno - 1, added)
    path.write_text("".join(lines), "utf-8")


def graded(folder, *args, command="grade"):
    """Run a command that writes results.json, and return that."""
    path = Path(folder).parent / f"{Path(folder).name}-results.json"
    done = rlgrade(command, folder, "--json", path, *args)
    assert done.returncode in ((0,) if command == "grade" else (0, 1)), done.stderr
    results = json.loads(path.read_text("utf-8"))
    path.unlink()
    return results


def losers(results):
    """Name the names that lost points."""
    return {test["tags"][0] for test in results["tests"] if test["score"] < test["max_score"]}


def output_of(results, name):
    return "\n".join(test["output"] for test in results["tests"] if test["tags"][0] == name)


def config(tmp_path, text):
    """Write a settings file, and return the arguments that pass it."""
    (tmp_path / "course.toml").write_text(text, "utf-8")
    return "--config", tmp_path / "course.toml"
