"""The error that ends a command with a message and exit code 2."""

import click


class CommandError(click.ClickException):
    """A wrong call, or a fault of the grader's own. It is never a student's zero."""

    exit_code = 2


class Trouble(CommandError):
    """The machine stopped a worker, or would not start one. It may work at the next try."""


class AuthorError(CommandError):
    """Something is wrong in the assignment itself. The message is for whoever wrote it."""
