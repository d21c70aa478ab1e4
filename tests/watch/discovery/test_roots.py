import json

import pytest

from tests.support.stacks import CLEAN

BACKEND = 'terraform {\n  backend "s3" {\n    bucket = "states"\n  }\n}\n'
EMPTY_BACKEND = 'terraform {\n  backend "s3" {}\n}\n'
INCLUDE = "include {\n  path = find_in_parent_folders()\n}\n"


def calls(source):
    return f'module "m" {{\n  source = "{source}"\n}}\n'


def deploys(source):
    return f'terraform {{\n  source = "{source}"\n}}\n'


def names(estate):
    return [workspace.name for workspace in estate.workspaces]


CASES = {
    "every kind of file": (
        {
            "a/main.tf": CLEAN,
            "b/main.tofu": CLEAN,
            "c/main.tf.json": json.dumps({"resource": {"terraform_data": {"x": {}}}}),
            "docs/notes.json": "{}",
        },
        ["a", "b", "c"],
    ),
    "the top is named after its folder": ({"main.tf": calls("./lib"), "lib/main.tf": CLEAN}, ["infra"]),
    "unless one below has that name": ({"main.tf": CLEAN, "infra/main.tf": CLEAN}, [".", "infra"]),
    "a syntax error hides no call": ({"a/main.tf": "x {\n" + calls("../b"), "b/main.tf": CLEAN}, ["a"]),
    "modules called through others, from JSON, or with CRLF and a byte-order mark": (
        {
            "app/main.tf": "\ufeff" + calls("../lib/a/").replace("\n", "\r\n"),
            "lib/a/main.tf.json": json.dumps({"module": {"b": [{"source": "../b"}]}}),
            "lib/b/main.tf": CLEAN,
        },
        ["app"],
    ),
    "a call in a comment, and a registry module with a folder's name": (
        {
            "main.tf": f"/* {calls('./a')} */\n{calls('b/c/aws')}",
            "a/main.tf": CLEAN,
            "b/c/aws/main.tf": CLEAN,
        },
        ["infra", "a", "b/c/aws"],
    ),
    "a called module with a state of its own": (
        {"a/main.tf": calls("../b"), "b/main.tf": CLEAN + BACKEND},
        ["a", "b"],
    ),
    "modules that nobody calls": (
        {"modules/old/main.tf": CLEAN, "modules/live/main.tf": CLEAN + BACKEND, "test/main.tf": CLEAN},
        ["modules/live", "test"],
    ),
    "examples, unless they have state": (
        {
            "vpc/main.tf": CLEAN,
            "vpc/examples/basic/main.tf": calls("../.."),
            "examples/applied/main.tf": CLEAN,
            "examples/applied/terraform.tfstate": "{}",
        },
        ["examples/applied"],
    ),
    "caches and hidden folders": (
        {
            f"app/{folder}/main.tf": CLEAN
            for folder in (".", ".terraform/modules/m", ".terragrunt-cache/x", "node_modules/y")
        },
        ["app"],
    ),
    "shared settings, but not a stack that was emptied": (
        {"common/providers.tf": 'provider "aws" {}\n', "emptied/main.tf": BACKEND},
        ["emptied"],
    ),
    "syntax errors": (
        {
            "a/main.tf": 'resource "x" {',
            "b/main.tf.json": "{",
            "c/terragrunt.hcl": "terraform {",
            "d/x.tf": "}",
        },
        ["a", "b", "c", "d"],
    ),
    "JSON of the wrong shape": (
        {"a/main.tf.json": json.dumps({"module": {"m": {"source": 1}}, "variable": 2, "terraform": [None]})},
        ["a"],
    ),
    "Terragrunt units, but neither their root nor their modules": (
        {
            "live/terragrunt.hcl": deploys("../lib//${path_relative_to_include()}"),
            "live/a/terragrunt.hcl": INCLUDE + deploys("../../lib//a"),
            "live/b/terragrunt.hcl": deploys("${get_repo_root()}/lib/b"),
            "live/c/terragrunt.hcl": 'include "common" {\n  path = "../_common/c.hcl"\n}\n',
            "live/_common/c.hcl": deploys("git::https://example.com/infra.git//lib/c?ref=v1"),
            "live/d/terragrunt.hcl": "",
            "live/d/main.tf": CLEAN,
            "settings/terragrunt.hcl": "locals {}\n",
            **{f"lib/{name}/main.tf": CLEAN + EMPTY_BACKEND for name in "abc"},
        },
        ["live/a", "live/b", "live/c", "live/d"],
    ),
    "a root module with the name of a unit's remote source": (
        {
            "live/terragrunt.hcl": deploys("git::https://example.com/modules.git//vpc"),
            "vpc/main.tf": CLEAN + EMPTY_BACKEND,
            "vpc/env/prod.tfbackend": "",
        },
        ["live", "vpc"],
    ),
    "a unit inside a unit": (
        {"a/terragrunt.hcl": deploys("tfr:///x/y/aws"), "a/b/terragrunt.hcl": deploys("tfr:///x/z/aws")},
        ["a", "a/b"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_only_what_can_be_planned_is_found(search, files, expected):
    assert names(search(files)) == expected


def test_links_neither_loop_nor_make_shared_files_a_root_module(search, top):
    search({"app/main.tf": CLEAN, "common/data.tf": 'data "x" "y" {}\n'})
    (top / "app/data.tf").symlink_to("../common/data.tf")
    (top / "app/up").symlink_to("..")
    (top / "app/loop.tf").symlink_to("loop.tf")
    (top / "alias").symlink_to("app")
    assert names(search({})) == ["app"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"exclude": "**/old/**"}, ["aws/dev", "aws/prod", "gcp/prod"]),
        ({"exclude": ["./aws/", "old"]}, ["gcp/prod"]),
        ({"include": "*/prod"}, ["aws/prod", "gcp/prod"]),
        ({"include": "**/prod", "exclude": "g?p"}, ["aws/old/prod", "aws/prod"]),
    ],
)
def test_globs_choose_folders_and_an_excluded_caller_still_marks_its_module(search, entry, expected):
    files = {f"{path}/main.tf": CLEAN for path in ("aws/dev", "aws/prod", "aws/old/prod", "gcp/prod", "lib")}
    estate = search(files | {"old/main.tf": calls("../lib")}, **entry)
    assert (names(estate), estate.problems) == (expected, ())


def test_each_folder_gets_an_engine_that_can_read_it(search):
    files = {
        "dual/main.tf": CLEAN,
        "dual/main.tofu": CLEAN,
        "open/main.tofu": CLEAN,
        "unit/terragrunt.hcl": deploys("tfr:///x/y/aws"),
    }

    def engines(**entry):
        return [(workspace.engine, workspace.env) for workspace in search(files, **entry).workspaces]

    assert engines() == engines(engine="terragrunt") == [(None, {}), ("tofu", {}), ("terragrunt", {})]
    assert engines(engine="terraform") == [
        ("terraform", {}),
        ("tofu", {}),
        ("terragrunt", {"TG_TF_PATH": "terraform"}),
    ]
