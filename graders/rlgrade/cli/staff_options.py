"""The options that staff commands share, and `rlgrade settings`."""

from pathlib import Path

import click

from rlgrade.spec.settings import Settings, load_settings

CONFIG = "rlgrade.config"


def _settings(context: click.Context, _option: click.Parameter, path: Path | None) -> Settings:
    context.meta[CONFIG] = [path] if path else []
    return load_settings(path)


def config_files() -> list[Path]:
    """Return the running command's settings file, if any, which may hold the secret seed."""
    context = click.get_current_context(silent=True)
    return context.meta.get(CONFIG, []) if context else []


config_option = click.option(
    "--config",
    "settings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_settings,
    help="The course's settings (TOML). `rlgrade settings` prints one to start from.",
)
sandbox_option = click.option(
    "--no-sandbox",
    "sandbox",
    is_flag=True,
    callback=lambda _context, _option, given: not given,
    help="Run the code unconfined. It can then do anything that you can.",
)


@click.command()
def settings() -> None:
    """Print a commented settings file, with every value at its default."""
    click.echo(
        Path(__file__).with_name("templates").joinpath("course.toml").read_text("utf-8"), nl=False
    )
