"""A repository's address, and its credentials in a form that git reads from the environment."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from tfwatch.config.workspaces import Git
from tfwatch.plans.credentials import SECRET_PARAMETER, without_credentials

# People paste passwords unescaped, so one may hold "/" and "@". Digits before a slash are a port.
URL = re.compile(
    r"(?P<scheme>\w+)://(?:(?P<login>[^/:@\[]*:(?!\d+/).*|[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)", re.DOTALL
)
# printf is built into the shell, so the token is never an argument of any process.
HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$GIT_SOURCE_USERNAME" "$GIT_SOURCE_TOKEN"; }; f'
NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}


def split_query_secret(url: str) -> tuple[str, str]:
    """The URL without parameters such as `private_token`, and the value of the first of them."""
    address, _, query = url.partition("?")
    kept, secrets = [], []
    for parameter in query.split("&"):
        name, equals, value = parameter.partition("=")
        if equals and SECRET_PARAMETER.fullmatch(unquote(name)):
            secrets.append(unquote(value))
        else:
            kept.append(parameter)
    return (f"{address}?{'&'.join(kept)}".removesuffix("?"), secrets[0]) if secrets else (url, "")


@dataclass(frozen=True)
class Remote:
    url: str  # Holds no credentials.
    origin: str = ""  # Scheme, host and port, for HTTP(S).
    username: str = field(default="", repr=False)  # Some hosts take the token here.
    token: str = field(default="", repr=False)
    ssh_key: Path | None = None
    known_hosts: Path | None = None

    @classmethod
    def of(cls, git: Git) -> "Remote":
        url, query_secret = split_query_secret(git.url.strip().removeprefix("git::"))
        origin = username = token = ""
        if parts := URL.fullmatch(url):
            scheme = parts["scheme"].lower()
            user, _, password = (parts["login"] or "").partition(":")
            if scheme in ("http", "https"):
                origin = f"{scheme}://{parts['host']}"
                url = origin + parts["path"]
                token = (
                    git.token.get_secret_value().strip() if git.token else unquote(password) or query_secret
                )
                username = unquote(user) or (git.username if token else "")
            else:
                url = f"{scheme}://{user and user + '@'}{parts['host']}{parts['path']}"
        return cls(url, origin, username, token, git.ssh_key, git.known_hosts)

    @property
    def name(self) -> str:
        """What `git clone` would call the folder."""
        last = re.split("[/:]", self.url.rstrip("/").removesuffix("/.git"))[-1]
        return last.removesuffix(".git").strip(".") or "repository"

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """What to add to `base`, so that git reaches this host unattended, whoever starts it."""
        env = NO_PROMPTS | _as_environment(self._config(), base)
        if self.username:
            env |= {"GIT_SOURCE_USERNAME": self.username, "GIT_SOURCE_TOKEN": self.token}
        if self.ssh_key or self.known_hosts:
            env["GIT_SSH_COMMAND"] = f"{base.get('GIT_SSH_COMMAND', 'ssh')} {shlex.join(self._ssh_options())}"
        return env

    def scrub(self, text: str) -> str:
        """A server or a submodule's URL may repeat credentials."""
        text = without_credentials(text)
        secret = self.token or self.username
        return text.replace(secret, "(hidden)") if secret else text

    def _config(self) -> list[tuple[str, str]]:
        helper = f"credential.{self.origin}.helper"
        if not self.token:
            return [(helper, HELPER)] if self.username else []
        # The empty value drops the user's own helpers, which would save the token.
        config = [(helper, ""), (helper, HELPER)]
        if not self.ssh_key:
            host = re.sub(r".*//|:\d+$", "", self.origin)
            config += [
                (f"url.{self.origin}/.insteadOf", ssh) for ssh in (f"git@{host}:", f"ssh://git@{host}/")
            ]
        return config

    def _ssh_options(self) -> list[str]:
        options = ["BatchMode=yes", "ConnectTimeout=60", "ServerAliveInterval=30"]
        if self.ssh_key:
            options += [f"IdentityFile={_ssh_quote(self.ssh_key)}", "IdentitiesOnly=yes"]
        if self.known_hosts:
            options += [f"UserKnownHostsFile={_ssh_quote(self.known_hosts)}", "StrictHostKeyChecking=yes"]
        return [f"-o{option}" for option in options]


def _as_environment(config: list[tuple[str, str]], base: Mapping[str, str]) -> dict[str, str]:
    """Git settings as variables, numbered after any that `base` already holds."""
    count = base.get("GIT_CONFIG_COUNT", "")
    env = {}
    for index, (key, value) in enumerate(config, start=int(count) if count.isdecimal() else 0):
        env[f"GIT_CONFIG_KEY_{index}"] = key
        env[f"GIT_CONFIG_VALUE_{index}"] = value
        env["GIT_CONFIG_COUNT"] = str(index + 1)
    return env


def _ssh_quote(path: Path) -> str:
    return '"' + str(path).replace("%", "%%").replace('"', '\\"') + '"'
