"""Users' text on a forge, where it must mention nobody, link no issue and run no quick action."""

import re
from urllib.parse import quote

from tfwatch.alerts import wording

MAX_URL_LENGTH = 2000
BREAKS = re.compile(f"{wording.CONTROL_CODES.pattern}|[\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}]")
# What starts a reference on one forge or another: @name, #1, !1, ~label, %milestone, &1, $1, GH-1, a URL.
REFERENCE = re.compile(r"[@#!~%&$]|\bG[HL]-|:(?=//)", re.IGNORECASE)


class Markdown(wording.Style):
    """No forge looks inside a code span. It is kept to one line, as a quick action must start a line."""

    def name(self, text: str) -> str:
        text = BREAKS.sub(" ", text).strip() or " "
        fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
        return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"

    def prose(self, text: str) -> str:
        return text if text.isalpha() else self.name(text)

    def command(self, text: str) -> str:
        return self.name(text)

    def link(self, url: str, label: str) -> str:
        target = quote(url, safe=":/?#=&%+~")
        return f"[{label}]({target})" if len(target) <= MAX_URL_LENGTH else label


def defused(title: str) -> str:
    """A title has no code spans to rely on."""
    return REFERENCE.sub("\\g<0>\N{ZERO WIDTH SPACE}", BREAKS.sub(" ", title))
