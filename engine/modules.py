"""The modules that `get` has installed in a data directory."""

import hashlib
import json
import re
from pathlib import Path
from urllib.parse import parse_qs

from tfwatch.plans.snapshot import is_module_file

_REPOSITORY = re.compile(r"(git|hg)::|git@|github\.com/|bitbucket\.org/")
_FIXED_REF = re.compile(r"[0-9a-f]{7,64}|(.*\D)?\d+\.\d+\.\d+([-+][\w.]+)?")


def is_moving(source: str) -> bool:
    """Whether a source follows a branch. A ref counts as fixed if it looks like a commit or a version."""
    query = parse_qs(source.partition("?")[2])
    ref = (query.get("ref") or query.get("rev") or [""])[0]
    return bool(_REPOSITORY.match(source)) and not _FIXED_REF.fullmatch(ref)


def forget_moving(data_dir: Path) -> bool:
    """Make the next `get` fetch the modules that follow a branch. True if there are any.

    The engine never refreshes them unasked, and `get -update` would upgrade every other module as well.
    """
    installed = records(data_dir)
    moving = tuple(f"{record['Key']}." for record in installed if is_moving(record["Source"]))
    if moving:
        kept = [record for record in installed if not f"{record['Key']}.".startswith(moving)]
        manifest(data_dir).write_text(json.dumps({"Modules": kept}))
    return bool(moving)


def constraints(directory: Path, data_dir: Path) -> str:
    """A digest of every line that could hold a version constraint."""
    digest = hashlib.sha256()
    for module in sorted({".", *(record["Dir"] for record in records(data_dir))}):
        for file in sorted((directory / module).glob("*.t*")):
            if is_module_file(file.name) and file.is_file():
                lines = file.read_bytes().splitlines()
                digest.update(b"\n".join(line for line in lines if b"version" in line))
    return digest.hexdigest()


def manifest(data_dir: Path) -> Path:
    return data_dir / "modules" / "modules.json"


def read(data_dir: Path) -> list[dict[str, str]]:
    return list(json.loads(manifest(data_dir).read_bytes())["Modules"])


def records(data_dir: Path) -> list[dict[str, str]]:
    try:
        return read(data_dir)
    except FileNotFoundError:
        return []
    except ValueError:  # An engine was killed as it wrote, and the next would refuse the file.
        manifest(data_dir).unlink()
        return []
