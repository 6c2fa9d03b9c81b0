"""Importing all that a worker needs, before it is confined."""

import gc
import importlib
import json
import os
import sys

from rlgrade.spec import mount

# On standard error, this and a library's name go before whatever that library writes as it loads.
LOADING = "\0loading "


def preload(described: str) -> list[str]:
    """Take the assignment's folder, its given modules, the libraries and other modules, as JSON.

    Return the modules that came with the assignment, rather than with a library or the worker.
    """
    folder, given_modules, libraries, modules = json.loads(described)
    gc.disable()  # Collecting during these imports finds nothing, and takes a sixth of the time.
    mount.mount(folder, given_modules)
    for module in ["encodings.utf_8_sig", "numpy.random", "rlgrade.probe.worker"]:
        importlib.import_module(module)
    for library in libraries:
        _say(f"{LOADING}{library}")
        try:
            _load(library)
        except Exception as error:
            _say(f"{type(error).__name__}: {error}")
            os._exit(1)
    _say(LOADING)
    before = set(sys.modules)
    for module in modules:
        importlib.import_module(module)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    gc.freeze()
    gc.enable()
    own = {"rlgrade", *given_modules}
    return [name for name in sys.modules if name not in before and name.partition(".")[0] in own]


def _load(library: str) -> None:
    importlib.import_module(library)
    if library == "torch.optim":  # An optimizer's first step imports much more.
        torch = sys.modules["torch"]
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
        optimizer.zero_grad()
        optimizer.step()


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
