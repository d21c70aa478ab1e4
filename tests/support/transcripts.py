"""The `console` blocks of the manual, and what may differ between one run of them and the next."""

import re

_VARYING = {
    "<id>": r"\b(?:[0-9a-f]{7}|[0-9a-f]{12})\b",
    "<date>": r"\b[A-Z][a-z]{2} +\d\d?(?: \d\d:\d\d)?\b",
    "<time>": r"\b\d+(?:\.\d)?[sm]\b",
    " ": r" +",  # Columns are as wide as what varies.
}


def commands(text):
    """Each command that follows a `$ `, with the lines below it."""
    found = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    return [(command, output.strip()) for command, output in found]


def steady(output):
    for placeholder, pattern in _VARYING.items():
        output = re.sub(pattern, placeholder, output)
    return output.strip()
