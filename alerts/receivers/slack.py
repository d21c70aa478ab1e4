"""Slack's incoming webhooks."""

import html
from datetime import timedelta

import msgspec

from tfwatch.alerts import rendering, wording
from tfwatch.alerts.messages import Message
from tfwatch.alerts.sending import Deadline, post
from tfwatch.config.alerting import Slack

LIMIT = 4000  # Slack splits a longer text into several messages, even inside a code block.
PACE = timedelta(seconds=1)  # Slack allows a webhook one message in each.


class Mrkdwn(wording.Style):
    """Users' text goes in code spans. Slack has no escape for a backtick, so a look-alike stands in."""

    def prose(self, text: str) -> str:
        return _escaped(text)

    def name(self, text: str) -> str:
        return "`" + _escaped(text).replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}") + "`"

    def command(self, text: str) -> str:
        # Empty quotes part the backticks, and mean nothing to a shell inside a quoted word.
        return "```" + _escaped(text).replace("``", "`''`''") + "```"

    def link(self, url: str, label: str) -> str:
        return f"<{_escaped(url)}|{label}>"


def send(receiver: Slack, message: Message, deadline: Deadline) -> None:
    title = f"*{rendering.title(message, Mrkdwn())}*\n"
    text = title + rendering.body(message, Mrkdwn(), LIMIT - len(title))
    post([receiver.url], [msgspec.json.encode({"text": text.strip(), "unfurl_links": False})], deadline)


def _escaped(text: str) -> str:
    """Or `<!channel>` in an address would call everyone."""
    return html.escape(text, quote=False)
