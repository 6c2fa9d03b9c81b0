"""The CPU time of the reference on one grading's cases, with no worker, judge or report."""

import time

from cohort import MANIFEST
from rlgrade.author.reference import reference_folder
from rlgrade.key.opening import open_assignment, open_key
from rlgrade.key.seed import secret_seed


def main() -> None:
    assignment = open_assignment(MANIFEST.folder)
    key, folder = open_key(assignment, secret_seed("")), reference_folder(MANIFEST)
    cases = {
        (check, case.blob)
        for check in assignment.outline.checks
        for case in key.cases(check) + key.cases(check, "hidden")
    }
    for _ in range(2):  # The first round loads torch.
        started = time.process_time()
        for check, blob in cases:
            folder.ask(check.probe, check.name, blob, {})
    print(f"{len(cases):,} cases take {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    main()
