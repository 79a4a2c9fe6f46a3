"""The reference page, from the OpenAPI document alone."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2


def example_line(operation: dict[str, Any]) -> str:
    given = {
        each["name"]: json.dumps(each["example"]).strip('"') for each in operation["parameters"] if "example" in each
    }
    path = re.sub(r"\{(\w+)\}", lambda match: given.pop(match[1], match[0]), operation["path"])
    return f"{operation['method']} {path}{'?' if given else ''}{urlencode(given, safe=',')}"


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
    return environment.get_template("page.html.j2").render(
        document, operations=operations_in(document), example_line=example_line
    )
