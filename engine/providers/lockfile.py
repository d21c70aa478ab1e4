"""The dependency lock file, and planning in place when it is missing or does not fit this machine."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tfwatch.plans.snapshot import LOCK_FILE

_PROVIDER = re.compile(r'^\s*provider\s+"([^"\n]+)"\s*\{([^{}]*)\}', re.MULTILINE)
_VERSION = re.compile(r'^\s*version\s*=\s*"([^"\n]+)"', re.MULTILINE)
_HASH = re.compile(r'"((?:h1|zh):[^"\n]+)"')


@dataclass(frozen=True)
class Locked:
    version: str
    hashes: frozenset[str]

    def of_kind(self, scheme: str) -> frozenset[str]:
        """An "h1" hash is of an unpacked package, and a "zh" hash is of its zip."""
        return frozenset(value for value in self.hashes if value.startswith(scheme))


def read_lock(directory: Path) -> str:
    with suppress(FileNotFoundError):
        return (directory / LOCK_FILE).read_text(encoding="utf-8-sig", errors="replace")
    return ""


def parse_lock(text: str) -> dict[str, Locked]:
    return {
        address: Locked(version[1], frozenset(_HASH.findall(body)))
        for address, body in _PROVIDER.findall(text)
        if (version := _VERSION.search(body))
    }


def add_hash(text: str, beside: str, new: str) -> str:
    return text.replace(f'"{beside}"', f'"{new}", "{beside}"', 1)


def suffices(own: str, complete: str) -> bool:
    """Whether the engine will plan with the user's lock file, given the one that `init` made of it."""
    have, need = parse_lock(own), parse_lock(complete)
    return have.keys() == need.keys() and all(
        have[address].version == locked.version and locked.of_kind("h1") <= have[address].hashes
        for address, locked in need.items()
    )


def write_overrides(packages: Mapping[str, Path], env: Mapping[str, str], tofu: bool, file: Path) -> Path:
    """A CLI configuration that names each provider's package, so that the engine consults no lock file.

    It takes the place of the user's own, so the credentials in that are carried over.
    """
    entries = "".join(f"    {_quote(address)} = {_quote(path)}\n" for address, path in packages.items())
    # Only one such block is allowed, and an unknown one is ignored.
    own = re.sub(r"\bprovider_installation\b", "installation_done", _own_configuration(env, tofu))
    file.write_text(
        f"provider_installation {{\n  dev_overrides {{\n{entries}  }}\n}}\n{own}", encoding="utf-8"
    )
    return file


def _own_configuration(env: Mapping[str, str], tofu: bool) -> str:
    if named := env.get("TF_CLI_CONFIG_FILE") or env.get("TERRAFORM_CONFIG"):
        return _read(Path(named))
    file, folder = _default_places(env, tofu)
    parts = [_read(each) for each in (file, *sorted(folder.glob("*.tfrc")))]
    with suppress(ValueError, KeyError):
        logins = json.loads(_read(folder / "credentials.tfrc.json"))["credentials"]
        parts += [
            f"credentials {_quote(host)} {{ token = {_quote(logins[host]['token'])} }}" for host in logins
        ]
    return "\n".join(parts) + "\n"


def _default_places(env: Mapping[str, str], tofu: bool) -> tuple[Path, Path]:
    """The engine's CLI configuration file, and its folder of more: for each, the first that exists."""
    home = Path(env.get("HOME", "~")).expanduser()
    files, folders = [home / ".terraformrc"], [home / ".terraform.d"]
    if tofu:
        files.insert(0, home / ".tofurc")
        if xdg := env.get("XDG_CONFIG_HOME"):
            files.append(Path(xdg, "opentofu", "tofurc"))
            folders.append(Path(xdg, "opentofu"))
    return next(filter(os.path.exists, files), files[0]), next(filter(os.path.exists, folders), folders[0])


def _quote(text: str | Path) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _read(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace")
    return ""
