"""A result document in any format. A view is imported only when it is asked for."""

import json
from importlib import import_module

from reports.document import Record

FORMATS = ("html", "junit", "sarif", "markdown", "json", "text")


def render(document: Record, format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"no report format {format!r}: choose from {', '.join(FORMATS)}")
    if format == "json":
        return json.dumps(document, indent=2) + "\n"
    return import_module(f"reports.{format}").render(document)
