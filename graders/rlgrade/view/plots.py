"""The plots that an experiment saves: the terminal names them, and a notebook shows them too."""

from pathlib import Path

import click

KEY = "rlgrade.plots"


def announce_plot(path: Path) -> None:
    """Tell the user of a PNG or an SVG that the running command has saved."""
    click.echo(f"Saved {path}")
    announced_plots(click.get_current_context()).append(path)


def announced_plots(context: click.Context) -> list[Path]:
    return context.meta.setdefault(KEY, [])
