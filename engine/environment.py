"""The environment that a program is started in."""

import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from tfwatch.config.workspaces import Options
from tfwatch.engine.failures import Failure, FailureKind, RunFailed

# tfwatch's own settings, and whatever would change what is planned, log secrets or redirect the engine.
WITHHELD_PREFIXES = ("TFWATCH_", "TF_CLI_ARGS", "TF_LOG")
WITHHELD = {
    "TF_DATA_DIR",
    "TF_INPUT",
    "TF_PLUGIN_CACHE_DIR",
    "TF_REATTACH_PROVIDERS",
    "TF_TEMP_LOG_PATH",
    "TF_WORKSPACE",
}
# Programs need these, so they stay even if tfwatch.yaml refers to them.
BASICS = {"HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "SSH_AUTH_SOCK", "TMPDIR", "TZ", "USER"}
BASICS |= {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR", "SSL_CERT_FILE"}
BASIC_PREFIXES = ("LC_", "XDG_")
READ_ONLY = {
    "CHECKPOINT_DISABLE": "1",
    "TF_IN_AUTOMATION": "1",
    "TF_INPUT": "0",
    # The wrappers of setup-terraform and setup-opentofu copy all output there, plan JSON included.
    "GITHUB_OUTPUT": os.devnull,
    # Or the pg backend would create whatever schema and table its settings name.
    "PG_SKIP_INDEX_CREATION": "true",
    "PG_SKIP_SCHEMA_CREATION": "true",
    "PG_SKIP_TABLE_CREATION": "true",
}

_DOUBLE_QUOTED = re.compile(r'[^=]*=[ \t]*"((?:\\.|[^"\\])*)"', re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROL_ESCAPES = set("abfnrtv")
_WINDOWS_PATH = re.compile(r"([A-Za-z]:|\.\.?|~|%\w+%|\\\\[\w.-]+)\\\w\w")
# As in CORP\nancy, corp\robert and certs\tls.pem. Two lines, as in one\ntwo, look like none of them.
_WINDOWS_NAME = re.compile(r"([A-Z][A-Z0-9.-]*\\[nt][a-z]|[\w.-]+\\r\w|[\w-]+\\[nt][\w-]+\.[a-z])[\w.$-]*")


def is_withheld(name: str) -> bool:
    return name in WITHHELD or name.startswith(WITHHELD_PREFIXES)


def is_basic(name: str) -> bool:
    return name.upper() in BASICS or name.startswith(BASIC_PREFIXES)


def inherited() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not is_withheld(name)}


def for_engine(own: Mapping[str, str], hidden: Collection[str]) -> dict[str, str]:
    shared = {name: value for name, value in inherited().items() if name not in hidden or is_basic(name)}
    return shared | {name: value for name, value in own.items() if not is_withheld(name)} | READ_ONLY


def own_variables(options: Options) -> dict[str, str]:
    """What the workspace sets. The file is read for each run, so rotated credentials are picked up."""
    return (read_env_file(options.env_file) if options.env_file else {}) | options.env


def read_env_file(file: Path) -> dict[str, str]:
    from dotenv.parser import parse_stream

    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise _bad_file(
            f"Cannot read {file}: {error.strerror}", "Check the workspace's `env_file`."
        ) from None
    except UnicodeDecodeError:
        raise _bad_file(f"{file} is not UTF-8 text", "Save it as UTF-8.") from None
    variables = {}
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        line = binding.original.line + source[: -len(source.lstrip())].count("\n")
        if binding.error or (binding.key and binding.value is None) or "\0" in source:
            raise _bad_file(f"{file}:{line}: Expected NAME=value", "Mend that line, and close its quotes.")
        if binding.key and binding.value is not None:
            if _escapes_by_accident(source):
                message = f"{file}:{line}: In double quotes, a backslash starts an escape such as \\n"
                raise _bad_file(message, "Put the value in single quotes, or double each backslash.")
            variables[binding.key] = binding.value
    return variables


def _escapes_by_accident(assignment: str) -> bool:
    """A key or a JSON document means its escapes. A path or a login does not, nor unusual ones."""
    if not (quoted := _DOUBLE_QUOTED.match(assignment)):
        return False
    letters = {escaped for escaped in _ESCAPE.findall(quoted[1]) if len(escaped) == 1 and escaped.isalnum()}
    is_literal = _WINDOWS_PATH.match(quoted[1]) or _WINDOWS_NAME.fullmatch(quoted[1]) or letters - set("nrt")
    return bool(is_literal and letters & _CONTROL_ESCAPES)


def _bad_file(message: str, advice: str) -> RunFailed:
    return RunFailed(Failure(FailureKind.VARIABLE, message, advice))
