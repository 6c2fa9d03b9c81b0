"""Which modules a part's file may import, at a glance and without parsing it."""

import re

from rlgrade.common.locations import TORCH_PARTS

IMPORT = re.compile(
    rb"(?:^|[;:])[ \t]*(?:\xef\xbb\xbf)?(?:from[ \t]+([\w.]+)[ \t]+import|import[ \t]+([\w., \t]+))"
    rb"|(?:import_module|__import__)\(\s*['\"]([\w.]+)",
    re.MULTILINE,
)


def imported(files: dict[str, bytes], part: str) -> set[str]:
    """Find the top-level modules that a part may import, directly or not, itself included."""
    found, waiting = {part}, [part]
    while waiting:
        for source in sources(files, {waiting.pop()}):
            for groups in IMPORT.findall(source.replace(b"\r", b"\n")):
                for item in b"".join(groups).decode().split(","):
                    module = re.split(r"[.\s]", item.strip())[0]
                    if module not in found:
                        found.add(module)
                        waiting.append(module)
    return found


def module_at(path: str) -> str:
    """Return "tools.maths" for "tools/maths.py", and "tools" for "tools/__init__.py"."""
    return path.removesuffix(".py").replace("/", ".").removesuffix(".__init__")


def top_module_at(path: str) -> str:
    return module_at(path).partition(".")[0]


def sources(files: dict[str, bytes], modules: set[str]) -> list[bytes]:
    """Return the source files of these modules and packages."""
    return [
        source
        for path, source in sorted(files.items())
        if path.endswith(".py") and top_module_at(path) in modules
    ]


def library(files: dict[str, bytes], parts: list[str]) -> str:
    """Say what a worker for these parts should have loaded: "numpy", "torch" or "optim"."""
    modules = {module for part in parts for module in imported(files, part)}
    if "torch" not in modules and not modules & set(TORCH_PARTS):
        return "numpy"
    return (
        "optim"
        if any(re.search(rb"\boptim\b", source) for source in sources(files, modules))
        else "torch"
    )
