"""Renders the self-contained HTML pages."""

import base64
import hashlib
import html
from typing import Any

import jinja2
from markupsafe import Markup

from rlgrade.common.text import printable, with_code


def _script_hash(script: str) -> str:
    """Name a script as a Content-Security-Policy does, to allow that one alone."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rlgrade.view"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["script_hash"] = _script_hash
_TEMPLATES.filters["with_code"] = lambda sentence: Markup(with_code(html.escape(sentence)))


def render(template_name: str, **context: Any) -> str:
    """Fill in a file of templates/. Every value is escaped, so a student's text stays text."""
    return printable(_TEMPLATES.get_template(template_name).render(context))
