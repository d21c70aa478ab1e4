"""Module files as blocks."""

import re
from collections.abc import Mapping


def module_calls(files: Mapping[str, str]) -> dict[str, str]:
    """The name and source of each module that these files call."""
    call = re.compile(r'module\s+"([^"]+)"\s*\{.*?source\s*=\s*"([^"]+)"', re.DOTALL)
    return {name: source for text in files.values() for name, source in call.findall(text)}
