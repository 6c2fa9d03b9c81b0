"""The options that only staff commands have."""

from pathlib import Path

import click

config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The course's settings (TOML). `rlgrade settings` prints one to start from.",
)
sandbox_option = click.option(
    "--no-sandbox",
    "confined",
    is_flag=True,
    callback=lambda _context, _option, given: not given,
    help="Run the code unconfined. It can then do anything that you can.",
)
