"""Writing results.json, only in the place of one that rlgrade wrote."""

import json
from pathlib import Path

from rlgrade.common import outputs
from rlgrade.result.results import Report


def write_json(path: Path, report: Report, visibility: str = "visible") -> None:
    """Write a report as results.json."""
    from rlgrade.view.gradescope import results_json

    results = results_json(report, visibility) | {"extra_data": {"seal": outputs.BLANK_SEAL}}
    text = json.dumps(results, indent=2) + "\n"
    outputs.write_outputs({path: outputs.sealed(text.encode())}, is_own_json)


def is_own_json(data: bytes) -> bool:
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
