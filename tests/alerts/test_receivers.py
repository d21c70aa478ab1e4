import base64
import hashlib
import hmac
import html
import json
import logging
import re
import shlex

import pytest

from tests.alerts.helpers import deliver, slack, webhook
from tests.support.plans import FOLLOWER, STAMP, change
from tests.support.receivers import SECRET_PATH
from tfwatch.alerts import messages
from tfwatch.diagnosis.model import Cause, Hazard
from tfwatch.engine.failures import Failure, FailureKind

NASTY = 'thing.page["<!channel> @here & ``` `*it\'s*`"]'


def apprise(*hooks, **keys):
    return {"type": "apprise", "urls": [hook.url.replace("http:", "json:") for hook in hooks], **keys}


def test_every_cause_and_hazard_has_its_words():
    assert set(messages.CAUSES) == {*Cause, None}
    assert set(messages.HAZARDS) == set(Hazard)


def test_a_webhook_is_signed_if_it_has_a_secret(recorder, hook, other_hook):
    recorder.configure(notify=[webhook(hook, secret="shäred"), webhook(other_hook)])
    recorder.plan(STAMP)
    deliver(recorder)
    (signed,), (unsigned,) = hook.requests, other_hook.requests
    expected = hmac.new("shäred".encode(), signed.body, hashlib.sha256).hexdigest()
    assert signed.headers["X-Tfwatch-Signature"] == f"sha256={expected}"
    assert (signed.headers["X-Tfwatch-Id"], signed.headers["X-Tfwatch-Event"]) == (signed.json["id"], "new")
    assert signed.headers["Content-Type"] == "application/json"
    assert "X-Tfwatch-Signature" not in unsigned.headers


def test_credentials_in_a_url_become_basic_authentication(recorder, hook):
    recorder.configure(notify=[{"type": "webhook", "url": hook.url.replace("://", "://user:p%40ss@")}])
    recorder.plan(STAMP)
    deliver(recorder)
    assert hook.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'user:p@ss').decode()}"


def test_slack_reads_as_a_story(recorder, hook):
    recorder.configure(notify=[slack(hook)], external_url="https://tfwatch.example.com")
    for step in (
        lambda: recorder.plan(STAMP, FOLLOWER),
        recorder.fail,
        lambda: recorder.plan(STAMP, FOLLOWER),
        recorder.plan,
    ):
        step()
        deliver(recorder)
    link = "\n\n<https://tfwatch.example.com/workspaces/prod|Open the workspace>"
    assert [message["text"].removesuffix(link) for message in hook.messages] == [
        "*`prod`: 1 new finding*\n"
        "Phantom, applying will not settle it: `thing.stamp`\n"
        "Plans replace it for `size`: timestamp() gives it a new value on every run (`main.tf:1`). "
        "Since 2026-03-02 01:00 UTC. It drags along `thing.follower`.\n"
        "```tfwatch explain thing.stamp -w prod```\n"
        "<https://tfwatch.example.com/findings/1|Open the finding>",
        "*`prod`: plans are failing*\n"
        "Since 2026-03-02 02:00 UTC: `main.tf:1: Unclosed configuration block`\nClose it.\n"
        "```tfwatch runs -w prod```",
        "*`prod`: plans have recovered*\nPlans had been failing since 2026-03-02 02:00 UTC.",
        "*`prod`: 1 finding resolved*\n"
        "`thing.stamp` (phantom, since 2026-03-02 01:00 UTC), and 1 that it dragged along",
    ]


def test_users_text_stays_text_in_slack_and_the_command_still_runs(recorder, hook):
    recorder.configure(notify=[slack(hook)])
    recorder.plan(change(NASTY), times=3, workspace="<@U1>")
    deliver(recorder)
    recorder.fail(Failure(FailureKind.OTHER, "<!here>", "Check <!here>."), workspace="<@U1>")
    deliver(recorder)
    text, failing = (message["text"] for message in hook.messages)
    assert "<" not in text + failing
    assert "&lt;!channel&gt;" in text
    _, command, _ = text.split("```")
    assert shlex.split(html.unescape(command)) == ["tfwatch", "explain", NASTY, "-w", "<@U1>"]


@pytest.mark.parametrize("key", ["short", "long" * 2000, "&" * 900], ids=["short", "long", "escaped"])
def test_a_long_message_is_cut_between_findings_with_a_count(recorder, hook, key):
    recorder.configure(notify=[slack(hook)])
    recorder.plan(*(change(f'thing.many["{key}{index}"]') for index in range(120)), times=3)
    deliver(recorder)
    (text,) = (message["text"] for message in hook.messages)
    assert len(text) <= 4000
    assert text.count("Plans replace") + int(re.search(r"(\d+) more not shown", text)[1]) == 120
    assert "Plans replace" in text


def test_apprise_delivers_and_defuses_mentions(recorder, hook):
    recorder.configure(notify=[apprise(hook)])
    recorder.plan(change(NASTY), change('thing.user["ops@example.com"]'), times=3)
    assert deliver(recorder) == []
    (message,) = hook.messages
    assert (message["title"], message["type"]) == ("prod: 2 new findings", "warning")
    assert "Next: tfwatch explain 'thing.user[\"ops@example.com\"]' -w prod" in message["message"]
    assert not re.search("<!channel|@here", json.dumps(message))


def test_one_failing_apprise_url_repeats_nothing_to_another_and_is_never_logged(
    recorder, hook, other_hook, caplog
):
    caplog.set_level(logging.DEBUG)
    recorder.configure(notify=[apprise(hook, other_hook)])
    recorder.plan(STAMP)
    other_hook.down()
    (sentence,) = deliver(recorder)
    assert sentence.startswith("1 message is waiting for apprise#2")
    other_hook.up()
    assert deliver(recorder) == []
    assert len(hook.messages) == len(other_hook.messages) == 1
    assert SECRET_PATH not in caplog.text + sentence
