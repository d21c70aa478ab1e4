"""`tfwatch report`, as it is printed."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.report.estate import DROP, RESIZE, plan, read, silence, two_weeks
from tests.support.plans import change
from tests.support.receivers import receiver
from tests.support.tools import ROOT
from tfwatch.cli import report_formats

HOSTILE = "`` [a](http://example.com) <b>@all **x** \x1b[2J\n# \u202e|"


def test_the_manual_shows_what_is_printed(recorder, capsys):
    two_weeks(recorder)
    report_formats.show(read(recorder))
    sample = re.search(r"\$ tfwatch report\n(.*?)```", (ROOT / "docs" / "report.md").read_text(), re.DOTALL)
    assert capsys.readouterr().out == sample[1]


def test_users_text_stays_text(recorder, capsys):
    plan(recorder, 2, "prod", change(f'thing.db["{HOSTILE}"]', "delete"), RESIZE, team=HOSTILE)
    silence(recorder, "thing.cache", "prod", days=1, reason=HOSTILE)
    report = read(recorder, team=HOSTILE)
    report_formats.show(report)
    assert all(line.isprintable() for line in capsys.readouterr().out.split("\n"))
    tokens = [
        part for block in MarkdownIt().parse(report_formats.markdown(report)) for part in block.children or ()
    ]
    assert {token.type for token in tokens} == {"text", "code_inline"}
    assert [token.type for token in tokens if "@all" in token.content] == ["code_inline"] * 4


def test_long_lists_are_cut_for_people_only(recorder, cli):
    for number in range(12):
        plan(recorder, 2, f"w{number}", DROP)
    assert "\n  and 2 more\n" in cli("report").stdout
    assert "\n- and 2 more\n" in cli("report", "--format", "markdown").stdout
    assert len(cli.json("report")["report"]["deletes"]["items"]) == 12


def test_with_no_runs_it_says_so(cli):
    assert cli("report").stdout.splitlines()[1:] == ["0 workspaces. No runs are on record."]


@pytest.mark.parametrize(
    ("option", "value", "code", "error"),
    [
        ("--since", "soon", 2, "not a time"),
        ("--since", "9999-01-01", 1, "future"),
        ("--label", "team", 2, "label"),
    ],
)
def test_bad_input_is_explained(cli, option, value, code, error):
    assert error in cli("report", option, value, code=code).stderr


@pytest.mark.both_databases
def test_a_daemon_answers_alike_and_sends_digests(recorder, cli, database_url):
    two_weeks(recorder)
    options = ("report", "--since", "2026-03-16T08:00", "--label", "team=payments")
    with receiver() as hook:
        notify = [
            {"type": "webhook", "url": hook.url, "digest": "2s", "verdicts": ["hazard"], "failures": False}
        ]
        cli.configure(notify=notify, **({"database": database_url} if database_url else {}))
        with cli.start("serve") as daemon:
            remote = cli.json("--server", daemon.url, *options)["report"]
            first, second, *_ = hook.wait_for(2)
    local = cli.json(*options)["report"]
    assert remote["totals"]["deletes"] == {"now": 1, "before": 0}
    assert (remote["totals"], remote["deletes"]) == (local["totals"], local["deletes"])
    assert first["report"]["since"] < second["report"]["since"] <= first["report"]["until"]
