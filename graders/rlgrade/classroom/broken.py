"""Finds, in a stored report, the parts whose file could not be run at all."""

from collections import defaultdict

from rlgrade.result.results import Report, Result
from rlgrade.spec.check import part_of


def broken_parts(report: Report) -> dict[str, str]:
    """Give the reason for each part whose file is missing, or does not import.

    Wrong answers differ from check to check, while such a file fails them all with one detail.
    That holds for the results of every release. Of a part with one check, it cannot be told.
    """
    by_part: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        by_part[part_of(result.name)].append(result)
    return {
        part: results[0].detail
        for part, results in by_part.items()
        if len(results) > 1
        and all(each.status == "failed" and each.detail == results[0].detail for each in results)
    }
