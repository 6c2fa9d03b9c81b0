"""Renders the self-contained HTML pages for staff."""

from typing import Any

import jinja2

from rlgrade.common.text import printable

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rlgrade.view"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template_name: str, **context: Any) -> str:
    """Fill in a file of templates/. Every value is escaped, so a student's text stays text."""
    return printable(_TEMPLATES.get_template(template_name).render(context))
