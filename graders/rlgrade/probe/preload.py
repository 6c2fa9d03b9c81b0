"""Importing all that a worker needs, before it is confined."""

import gc
import importlib
import json
import sys

from rlgrade.spec import mount


def preload(described: str) -> None:
    """Take the assignment's folder, its given modules and the modules to import, as JSON."""
    folder, given_modules, modules = json.loads(described)
    gc.disable()  # Collecting during these imports finds nothing, and takes a sixth of the time.
    mount.mount(folder, given_modules)
    for module in ["numpy.random", "rlgrade.probe.worker", *modules]:
        importlib.import_module(module)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
        if "torch.optim" in modules:  # An optimizer's first step imports much more.
            optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
            optimizer.zero_grad()
            optimizer.step()
    gc.freeze()
    gc.enable()
