"""One page that needs no network and runs no script."""

from jinja2 import Environment, PackageLoader

from reports import (
    buffers,
    chains,
    coverage,
    diagram,
    listing,
    markdown,
    summary,
    timeline,
    witness,
)
from reports import document as doc
from reports.document import Record


def render(document: Record) -> str:
    environment = Environment(
        loader=PackageLoader("reports"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["n"] = "{:,}".format
    environment.filters["sentence"] = doc.sentence
    environment.globals.update(
        doc=doc,
        chains=chains,
        coverage=coverage,
        diagram=diagram,
        listing=listing,
        markdown=markdown,
        summary=summary,
        timeline=timeline,
        witness=witness,
        buffers=buffers,
    )
    return environment.get_template("report.html").render(document=doc.printable(document))
