"""The reference page, from the OpenAPI document alone."""

import json
from pathlib import Path
from typing import Any

import jinja2

from proxy.api.reference.script import SCRIPT


def operations_in(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        operation | {"method": method.upper(), "path": path}
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method != "servers"
    ]


def page_of(document: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"json": lambda value, indent=None: json.dumps(value, indent=indent)}
    return environment.get_template("page.html.j2").render(document, operations=operations_in(document), script=SCRIPT)
