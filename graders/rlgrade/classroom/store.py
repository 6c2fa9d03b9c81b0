"""results/ID.json: what a run keeps, so that the next one can go on from it or regrade."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from rlgrade.common.errors import CommandError
from rlgrade.view.gradescope import results_json
from rlgrade.common.outputs import check_output, replacing
from rlgrade.result.results import Report
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import Submission

FORMAT = 1
RESULT = re.compile(rb'"extra_data": {\s*"format": ')  # In a result of any format, even if edited.
Stored = dict[str, Any]  # The contents of a results file.
Inputs = dict[str, Any]  # All that a result depends on.
Move = dict[str, Any]  # One change of a score.


class Damaged(Exception):
    """A results file is not as `save` left it."""


def digest_of(submission: Submission) -> str:
    files = {name: hashlib.sha256(data).hexdigest() for name, data in submission.files.items()}
    described = json.dumps([files, submission.problems, submission.notes], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def inputs_of(submission_digest: str, grader_version: str, settings: Settings) -> Inputs:
    return {
        "submission": submission_digest,
        "grader": grader_version,  # It covers the secret seed, which must not be stored.
        "settings": public_settings(settings),
    }


def public_settings(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in asdict(settings).items() if key != "seed"}


def results_path(out: Path, name: str) -> Path:
    return out / "results" / f"{name}.json"


def load(path: Path) -> Stored | None:
    """Return an earlier run's result, if there is one."""
    try:
        stored = json.loads(path.read_bytes())
        version = stored["extra_data"]["format"]
        if version == FORMAT and stored["extra_data"]["checksum"] != _checksum(stored):
            raise Damaged
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise Damaged from None
    check_format(path, version, FORMAT)
    return stored


def check_format(path: Path, version: object, known: int) -> None:
    if version != known:
        raise CommandError(
            f"{path} is in format {version}, and this rlgrade reads format {known}."
            " Choose another --out."
        )


def check_name_is_free(path: Path) -> None:
    """Refuse a file of the user's that lies where a new submission's result belongs."""
    check_output(path, lambda data: RESULT.search(data) is not None)


def set_aside(path: Path) -> Path:
    """Give a damaged result a name that no other file has."""
    aside, numbers = path.with_suffix(".damaged"), count(2)
    while aside.exists():
        aside = path.with_suffix(f".damaged-{next(numbers)}")
    return path.rename(aside)


def save(
    path: Path, report: Report, inputs: Inputs, earlier: list[tuple[Stored, list[str]]]
) -> Stored:
    """Replace the `earlier` results, each given with the students who had it, unless all did.

    The record of a moved score goes into the same file, so no kill parts them.
    """
    stored = results_json(report, inputs["settings"]["visibility"])
    past, latest = [], []
    for old, who in earlier:
        past += [_only_for(who, move) for move in old["extra_data"]["moves"]]
        if old["score"] != stored["score"]:
            move = {
                "when": datetime.now().astimezone().isoformat(" ", "seconds"),
                "before": old["score"],
                "after": stored["score"],
                "why": "; ".join(_reasons(old["extra_data"]["inputs"], inputs)),
                "checks": list(_moved_checks(old, stored)),
            }
            latest.append(_only_for(who, move))
    stored["extra_data"] = {"format": FORMAT, "inputs": inputs}
    stored["extra_data"] |= {"moved": len(latest), "moves": past + latest}
    stored["extra_data"]["flags"] = report.flags
    stored["extra_data"]["checksum"] = _checksum(stored)
    with replacing(path) as file:
        file.write(json.dumps(stored, indent=1).encode())
    return stored


def concerns(move: Move, label: str) -> bool:
    """Tell whether a move was this student's. A group's members may have had different scores."""
    return label in move.get("who", [label])


def _only_for(who: list[str], move: Move) -> Move:
    return move | {"who": [label for label in who if concerns(move, label)]} if who else move


def _checksum(stored: Stored) -> str:
    extra = {key: value for key, value in stored["extra_data"].items() if key != "checksum"}
    text = json.dumps(stored | {"extra_data": extra}, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _reasons(old: Inputs, new: Inputs) -> Iterator[str]:
    if old["submission"] != new["submission"]:
        yield "the submission changed"
    if old["grader"] != new["grader"]:
        yield "the checks, the reference or the secret seed changed"
    for key, value in new["settings"].items():
        if old["settings"].get(key) != value:
            yield "the parts or their points changed" if key == "points" else f"{key} changed"


def _moved_checks(old: Stored, new: Stored) -> Iterator[str]:
    before, after = ({t["extra_data"]["check"]: t for t in each["tests"]} for each in (old, new))
    for check in before | after:
        if before.get(check, {}).get("score", 0) != after.get(check, {}).get("score", 0):
            yield f"{check}: {_verdict(before.get(check))} → {_verdict(after.get(check))}"


def _verdict(test: dict[str, Any] | None) -> str:
    return f"{test['extra_data']['status']} ({round(test['score'], 2):g})" if test else "no check"
