"""Does a class that is killed half way get the scores that `grade` gives one at a time?"""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil

from cohort import write_class
from measure import RLGRADE, once
from rlgrade.common.parallel import cores


def scores(path: Path) -> list[float]:
    return [test["score"] for test in json.loads(path.read_text())["tests"]]


@click.command()
@click.option("--size", default=500, help="Submissions in the class.")
@click.option("--compare", default=500, help="How many of them to grade one at a time as well.")
@click.option("--config", type=click.Path(exists=True), help="Settings for both commands.")
def main(size: int, compare: int, config: str | None) -> None:
    """Grade a mixed class, with a kill. Exits 1 if a result is lost, repeated or different."""
    settings = ["--config", config] if config else []
    with tempfile.TemporaryDirectory() as folder:
        export, out = write_class(Path(folder, "export"), size), Path(folder, "out")
        command = [*RLGRADE, "grade-class", str(export), "--out", str(out), *settings]
        started, own_peak = time.perf_counter(), 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and len(list(out.glob("results/*.json"))) < size // 2:
                time.sleep(1)
            run.kill()
        time.sleep(1)
        kept = {path: path.stat().st_mtime_ns for path in out.glob("results/*.json")}
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as resumed:
            while resumed.poll() is None:
                own_peak = max(own_peak, resumed.memory_info().rss)
                time.sleep(0.2)
        again = sum(path.stat().st_mtime_ns != written for path, written in kept.items())
        lost = size - len(list(out.glob("results/*.json")))
        click.echo(
            f"{size} graded in {time.perf_counter() - started:.0f} s, killed at {len(kept)}: "
            f"{lost} lost, {again} graded twice. "
            f"The main process held {own_peak / 2**20:.0f} MB at most."
        )

        def differs(home: Path) -> bool:
            alone = Path(folder, f"{home.name}.json")
            once([*RLGRADE, "grade", home, "--json", alone, *settings])
            return scores(alone) != scores(out / "results" / f"{home.name}.json")

        homes = sorted(export.iterdir())[:compare]
        with ThreadPoolExecutor(cores()) as pool:
            different = [
                home.name for home, d in zip(homes, pool.map(differs, homes), strict=True) if d
            ]
        click.echo(
            f"{len(different)} of {len(homes)} differ from `grade` in any check. {different or ''}"
        )
    raise SystemExit(bool(lost or again or different))


if __name__ == "__main__":
    main()
