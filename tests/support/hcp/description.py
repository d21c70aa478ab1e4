"""Hold requests and the stand-in's answers to description.yaml. A name that is not there is a fault."""

import re
from pathlib import Path

import yaml
from openapi_schema_validator import OAS30Validator, oas30_format_checker

DESCRIPTION = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())


def operation_of(path, query):
    for template, operation in DESCRIPTION["operations"].items():
        if re.fullmatch(template.replace("{}", r"[\w-]+"), path):
            names = {re.sub(r"\[\d+\]", "[N]", name) for name in query} - {"include"}
            assert names <= set(operation.get("query", ())), names
            assert set(query.get("include", "").split(",")) <= {"", *operation.get("include", ())}, query
            assert int(query.get("page[size]", 20)) <= 100
            return template, operation
    raise AssertionError(f"{path} is not described")


def check_document(document, operation):
    primary = document["data"] if isinstance(document["data"], list) else [document["data"]]
    assert {each["type"] for each in primary} <= {operation["type"]}
    for each in (*primary, *document.get("included", ())):
        described = DESCRIPTION["types"][each["type"]]
        schema = {"type": "object", "properties": described["attributes"], "additionalProperties": False}
        OAS30Validator(schema, format_checker=oas30_format_checker).validate(each["attributes"])
        for name, relationship in each["relationships"].items():
            kind = described["relationships"][name]
            assert relationship["data"] is None or relationship["data"]["type"] == kind
