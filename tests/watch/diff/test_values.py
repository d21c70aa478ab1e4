"""What is shown of a plan's values, and what never is."""

import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.plans import change, plan_json
from tfwatch.cli.diff_text import print_diff
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.masking import Mask
from tfwatch.plans.reader import read_plan
from tfwatch.watch.diff.resources import NO_MARKS, PlanDiff
from tfwatch.watch.diff.views import Diff

OLD, NEW = "zebracake", "walrusjam"


def update(before, after, address="thing.a", unknown=(), **body):
    made = change(address, "update", before, after, unknown)
    made["change"] |= body
    return made


def diff_of(*changes, **keys):
    plan = read_plan(plan_json(*changes, **keys), "plan")
    shown = PlanDiff(plan, Mask(lambda: Fingerprinter(b"k" * 32)), lambda _: True)
    return Diff(
        workspace="w", commit=None, drift=shown.drift(), changes=shown.changes(), warnings=shown.warnings()
    )


def assert_hidden(diff):
    text = diff.model_dump_json()
    assert '"sensitive":true' in text
    assert OLD not in text
    assert NEW not in text


@pytest.mark.parametrize(
    "holding",
    [
        lambda secret: {"db_password": secret},
        lambda secret: {"url": f"postgres://app:{secret}@db.example.com/app"},
        lambda secret: {"script": f"#!/bin/sh\nexport API_TOKEN={secret}\n"},
        lambda secret: {"script": b64encode(f"password: {secret}".encode()).decode()},
        lambda secret: {"env": [{"name": "DB_PASSWORD", "value": secret}]},
        lambda secret: {"policy": json.dumps({"env": [{"name": "DB_PASSWORD", "value": secret}]})},
        lambda secret: {"tags": {f"https://app:{secret}@example.com": "x"}},
        lambda secret: {"args": ["serve", "--password", secret]},
        lambda secret: {"script": f"register ghp_{secret}0123456789abcdefghijklmnopq"},
        lambda secret: {"runners": [f"glrt-{secret}Ab0123456789"]},
        lambda secret: {"agent": f"AbCdEfGhIjKlMn.atlasv1.{secret}"},
        lambda secret: {"header": f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{secret}"},
    ],
)
def test_unmarked_secrets_are_hidden(holding):
    assert_hidden(diff_of(update(holding(OLD), holding(NEW))))
    assert_hidden(diff_of(update(holding(OLD), holding(NEW), unknown=holding(OLD))))


@pytest.mark.parametrize(
    "name", ["npm_config_registry_of_the_team", "pypi-mirror-of-the-data-team", "SG.web"]
)
def test_a_name_that_only_starts_like_a_token_is_shown(name):
    assert name in diff_of(update({"label": OLD}, {"label": name})).model_dump_json()


NESTING = st.lists(
    st.sampled_from(
        [
            lambda value: [value],
            lambda value: ["other", value],
            lambda value: {"inner": value},
            lambda value: [{"size": 1, "inner": value}],
            lambda value: json.dumps({"inner": value}),
            lambda value: f"first line\n{value}\n",
        ]
    ),
    max_size=4,
)


@given(NESTING, st.sampled_from(["before_sensitive", "after_sensitive"]))
def test_a_secret_and_the_one_before_it_are_hidden_wherever_they_flow(nesting, marked_side):
    old, new = OLD, NEW
    for wrap in nesting:
        old, new = wrap(old), wrap(new)
    assert_hidden(diff_of(update({"a": old}, {"a": new}, **{marked_side: {"a": True}})))
    source = update({"a": NEW}, {"a": NEW}, "thing.source", after_sensitive={"a": True})
    assert_hidden(diff_of(source, update({"b": old}, {"b": new})))


def test_drift_takes_the_marks_of_the_plan():
    planned = update({"a": NEW}, {"a": "third"}, after_sensitive={"a": True})
    assert_hidden(diff_of(planned, resource_drift=[update({"a": OLD}, {"a": ""})]))


def test_a_password_in_an_address_is_masked():
    diff = diff_of(update({"a": 1}, {"a": 2}, f'thing.a["https://app:{OLD}@example.com"]'))
    assert "hidden-" in diff.changes[0].address
    assert OLD not in diff.model_dump_json()


def test_without_marks_whatever_looks_random_is_hidden():
    diff = diff_of(
        update({"a": f"{OLD}1234"}, {"a": f"{NEW}5678"}, before_sensitive=None, after_sensitive=None)
    )
    assert_hidden(diff)
    assert diff.warnings == [NO_MARKS]


def test_values_are_printed_as_the_engine_prints_them(capsys):
    def thing(size, action, line, zones):
        policy = json.dumps({"Version": "1", "Statement": [{"Sid": "Read", "Action": action}]})
        return {"size": size, "policy": policy, "script": f"one\n{line}\n", "zones": zones, "kept": "x"}

    held, found = thing(1, "get", "two", ["a", "b"]), thing(9, "get", "two", ["a", "b"])
    asked = thing(1, "put", "\x1b[2J", ["b", "a"]) | {"arn": None}
    print_diff(diff_of(update(found, asked, unknown=["arn"]), resource_drift=[update(held, found)]))
    assert capsys.readouterr().out == EXPECTED


EXPECTED = r"""Changed outside Terraform:

  ~ thing.a has changed
        id   = "i-1"
      ~ size = 1 -> 9
        # (4 unchanged attributes hidden)

An apply would make these changes:

  ~ thing.a will be updated in place
      + arn    = (known after apply)
        id     = "i-1"
      ~ policy = jsonencode(
          ~ {
              ~ Statement = [
                  ~ {
                      ~ Action = "get" -> "put"
                        Sid    = "Read"
                    }
                ]
                # (1 unchanged attribute hidden)
            }
        )
      ~ script = <<-EOT
            one
          - two
          + \x1b[2J
        EOT
      ~ size   = 9 -> 1 # undoes the drift
      ~ zones  = [ # in another order
            # (2 unchanged elements hidden)
        ]
        # (1 unchanged attribute hidden)

w: 1 changed outside Terraform, 1 planned change.
"""
