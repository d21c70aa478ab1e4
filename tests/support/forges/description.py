"""Hold a stand-in's requests and answers to an excerpt of an API's description."""

import re
from functools import cache
from pathlib import Path

import yaml
from openapi_schema_validator import OAS30Validator, oas30_format_checker

FILLERS = {"integer": 1, "boolean": False, "array": [], "string": "text"}
FORMATS = {"uri": "https://example.com/", "date-time": "2026-03-02T00:00:00Z"}


class Description:
    def __init__(self, name):
        self._document = _read(name)

    def operation(self, method, path):
        for name, operation in self._document["operations"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), f"{method} {path}"):
                return operation
        raise AssertionError(f"{method} {path} is not described")

    def check_query(self, operation, query):
        for name, text in query.items():
            schema = operation["query"][name]
            assert not self.errors(int(text) if schema.get("type") == "integer" else text, schema), name

    def check_fields(self, operation, body):
        """A forge would pass over a field that it does not know, and so hide a misspelling."""
        assert body.keys() <= operation.get("body", {}).get("properties", {}).keys(), body.keys()

    def errors(self, value, schema):
        whole = schema | {"components": self._document["components"]}
        found = OAS30Validator(whole, format_checker=oas30_format_checker).iter_errors(value)
        return [error.message for error in found]

    def filled(self, name, **fields):
        """An object with these fields, and something in each of the others that it must have."""
        schema = self._document["components"]["schemas"][name]
        assert fields.keys() <= schema["properties"].keys()
        return {key: self._filler(schema["properties"][key]) for key in schema["required"]} | fields

    def _filler(self, schema):
        if "$ref" in schema:
            schema = self._document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        if schema["type"] == "object":
            return {key: self._filler(schema["properties"][key]) for key in schema.get("required", ())}
        return FORMATS.get(schema.get("format")) or FILLERS.get(schema["type"])


@cache
def _read(name):
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text())
