"""The CPU time of the reference on one grading's cases, with no worker, judge or report."""

import time

from rlgrade.checks import CHECKS
from rlgrade.key.key import open_key
from rlgrade.common.locations import REFERENCE
from rlgrade.probe.calls import Folder
from rlgrade.key.cache import secret_seed

if __name__ == "__main__":
    key, folder = open_key(secret_seed("")), Folder(str(REFERENCE), {})
    cases = {(c, case.blob) for c in CHECKS for case in key.cases(c) + key.cases(c, "hidden")}
    for _ in range(2):  # The first round loads torch.
        started = time.process_time()
        for check, blob in cases:
            folder.ask(check.probe, check.name, blob, {})
    print(f"{len(cases):,} cases take {time.process_time() - started:.2f} s")
