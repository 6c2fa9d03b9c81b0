"""The options that `check` shares with the staff's commands."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import click

from rlgrade.common import outputs
from rlgrade.result.results import Report


def _json_path(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path:
        outputs.check_output(path, _is_own_json)
    return path


only_option = click.option(
    "--only",
    metavar="NAME",
    multiple=True,
    help="A part (estimators) or one name in it (estimators.baseline_gradient). May repeat.",
)
json_option = click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_json_path,
    help="Write Gradescope's results.json here.",
)


def write_json(path: Path, report: Report, visibility: str = "visible") -> None:
    """Write a report as results.json."""
    from rlgrade.view.gradescope import results_json

    results = results_json(report, visibility) | {"extra_data": {"seal": outputs.BLANK_SEAL}}
    text = json.dumps(results, indent=2) + "\n"
    outputs.write_outputs({path: outputs.sealed(text.encode())}, _is_own_json)


def _is_own_json(data: bytes) -> bool:
    if outputs.has_seal(data):
        return outputs.is_intact(data) and data.startswith(b'{\n  "tests"')
    # The first release set no seal. Its results name their checks, and their scores add up.
    try:
        results = json.loads(data)
        tests = results["tests"]
        return (
            "extra_data" not in results
            and results["stdout_visibility"] == "hidden"
            and all("check" in test["extra_data"] for test in tests)
            and abs(results["score"] - sum(test["score"] for test in tests)) < 0.01
        )
    except (ValueError, KeyError, TypeError):
        return False


def typed(command: str, path: Path) -> str:
    """Write a command on a path, the way that this user starts rlgrade."""
    program = "rlgrade" if shutil.which("rlgrade") else sys.argv[0]
    if sys.argv[0].endswith("__main__.py"):
        program = "python -m rlgrade"
    quote = (lambda word: f'"{word}"') if sys.platform == "win32" else shlex.quote
    here = command == "check" and path == Path(".")
    return f"{program} {command}" + ("" if here else f" {quote(str(path))}")
