"""Cut GitHub's published API description down to the operations that tfwatch uses.

Usage: python -m tests.support.forges.excerpt PACKAGE   (the unpacked folder of npm's @octokit/openapi)
"""

import json
import sys
import textwrap
from pathlib import Path

import yaml

OPERATIONS = {
    "/user": ["get"],
    "/repos/{owner}/{repo}/issues": ["get", "post"],
    "/repos/{owner}/{repo}/issues/{issue_number}": ["get", "patch"],
    "/repos/{owner}/{repo}/issues/{issue_number}/comments": ["get", "post"],
    "/repos/{owner}/{repo}/issues/comments/{comment_id}": ["patch"],
    "/repos/{owner}/{repo}/pulls": ["get", "post"],
    "/repos/{owner}/{repo}/pulls/{pull_number}": ["patch"],
}
CHECKS = {"type", "format", "enum", "nullable", "required", "properties", "items", "oneOf", "anyOf", "allOf"}
# Beside what is required, the optional properties that tfwatch or the stand-in has a use for.
USED = {"title", "body", "state", "labels", "pull_request", "message", "name"}


def excerpt(description):
    def resolved(node):
        if "$ref" not in node:
            return node
        _, _, section, name = node["$ref"].split("/")
        return description["components"][section][name]

    def schema(node):
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            schemas[name] = schemas.get(name) or schema(resolved(node))
            return node
        cut = {key: value for key, value in node.items() if key in CHECKS}
        for key in {"oneOf", "anyOf", "allOf"} & cut.keys():
            cut[key] = [schema(each) for each in cut[key]]
        if "items" in cut:
            cut["items"] = schema(cut["items"])
        if "properties" in cut:
            kept = USED.union(cut.get("required", ()))
            cut["properties"] = {
                name: schema(each) for name, each in cut["properties"].items() if name in kept
            }
        return cut

    def content(node):
        found = resolved(node).get("content", {}).get("application/json")
        return schema(found["schema"]) if found else {}

    def operation(node):
        parameters = map(resolved, node.get("parameters", ()))
        return {
            "query": {each["name"]: schema(each["schema"]) for each in parameters if each["in"] == "query"},
            "body": content(node.get("requestBody", {})),
            "answers": {int(status): content(each) for status, each in node["responses"].items()},
        }

    schemas = {}
    operations = {
        f"{method.upper()} {path}": operation(description["paths"][path][method])
        for path, methods in OPERATIONS.items()
        for method in methods
    }
    return {"operations": operations, "components": {"schemas": schemas}}


if __name__ == "__main__":
    package = Path(sys.argv[1])
    whole = json.loads((package / "generated" / "api.github.com.json").read_text())
    notice = f"Made by excerpt.py from @octokit/openapi {whole['info']['version']}.\n"
    paragraphs = (notice + (package / "LICENSE").read_text()).splitlines()
    comment = "".join(f"# {line}\n" for paragraph in paragraphs for line in textwrap.wrap(paragraph, 108))
    cut = yaml.safe_dump(excerpt(whole), default_flow_style=None, width=110, sort_keys=False)
    Path(__file__).with_name("github.yaml").write_text(comment + cut)
