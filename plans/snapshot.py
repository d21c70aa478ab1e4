"""The source that a plan was made from: module files, their templates and the lock file."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tfwatch.plans.terragrunt.unit import Unit

LOCK_FILE = ".terraform.lock.hcl"
DOWNLOADS = ".terraform/"  # Downloaded modules are filed here, wherever the data directory really is.
MODULE_SUFFIXES = (".tf", ".tf.json", ".tofu", ".tofu.json")
MAX_FILE_BYTES = 16 * 2**20
MAX_MODULES = 10_000

_LOCKED = re.compile(r'^\s*provider\s+"([^"\n]+)"\s*\{[^{}]*?^\s*version\s*=\s*"([^"\n]+)"', re.MULTILINE)
_TEMPLATE = re.compile(r'templatefile\(\s*\\?"((?:\$\{path\.(?:module|root|cwd)\})?[^"$\\\n\0]+)\\?"')
# One package has many spellings: with or without a protocol, a user, ".git", a ref or the public registry.
_SPELLING = re.compile(
    r"^\w+::|\w+://|[^/:@]+@|\.git(?=$|[/?])|\?.*|^registry\.(terraform\.io|opentofu\.org)/"
)
_NEVER_READ = re.compile(r"\.(tfvars|tfstate)\b")


class Snapshot(Struct, frozen=True):
    files: dict[str, str]  # By path relative to the root module.
    modules: dict[str, str]  # Key ("" for the root, "a.b" for b called by a) -> directory.
    terragrunt: str | None = None  # A digest of the unit's own files, which compute the inputs.
    versions: dict[str, str] = {}  # Of the modules from a registry, by key.
    # Tells the root module from all others: its repository's id and its path there, or else its directory.
    root: str | None = None
    unit: Unit | None = None  # Under Terragrunt, `root` is the unit's.

    def text(self, file: str) -> str:
        """Of a file that a value can pass through."""
        return self.unit.files[file] if self.unit and file in self.unit.files else self.files[file]

    def real_file(self, file: str) -> str | None:
        """Its path from the workspace's folder. None if it was downloaded or generated."""
        unit = self.unit
        if file.startswith(DOWNLOADS) or (unit and file in unit.generated):
            return None
        if unit is None:
            return file
        if file in unit.files or file in unit.own:
            return unit.as_written(file)
        return unit.module and unit.as_written(join(unit.module, file))

    def real_line(self, file: str, number: int) -> tuple[str, int] | None:
        """The same for a line. A generated one stands for the line that generates it."""
        if self.unit and (made := self.unit.generated.get(file)):
            if fetched := self.unit.generated.get(made.file):  # The block is in a stack's remote template.
                return fetched.file, fetched.line
            return self.unit.as_written(made.file), made.line + (number - 1) * made.line_for_line
        real = self.real_file(file)
        return (real, number) if real else None

    @property
    def digest(self) -> str:
        """Changes with the source. The lock file is left out, since `providers` stands for it."""
        files = sorted((path, plain(text)) for path, text in self.files.items() if path != LOCK_FILE)
        parts = [files, self.terragrunt] if self.terragrunt else files
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()

    @property
    def providers(self) -> dict[str, str]:
        return dict(_LOCKED.findall(plain(self.files.get(LOCK_FILE, ""))))


class Installed(Struct, rename="pascal"):
    """An entry of `modules.json`."""

    key: str
    dir: str
    source: str = ""
    version: str = ""


class _Manifest(Struct, rename="pascal"):
    modules: list[Installed]


def plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def join(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))


def is_module_file(name: str) -> bool:
    return name.endswith(MODULE_SUFFIXES) and not name.startswith(".")


def has_module_files(directory: Path) -> bool:
    return any(is_module_file(file.name) for file in _listing(directory))


def is_local(source: str) -> bool:
    return source.startswith(("./", "../"))


def package(source: str) -> str:
    """A module's source in one spelling, with no version."""
    return _SPELLING.sub("", source).replace(":", "/")


def template_path(argument: str, directory: str) -> str:
    """Where the first argument of a `templatefile` call in the module at `directory` points."""
    return posixpath.normpath(
        re.sub(r"^\$\{path\.(root|cwd)\}", ".", argument).replace("${path.module}", directory)
    )


def filed_under(installed: Installed) -> str:
    """A downloaded module's directory, as it would be under the default data directory."""
    package = re.search(rf"(?:^|/)(modules/{re.escape(installed.key)}(?:/.*)?)$", installed.dir)
    return DOWNLOADS + (package[1] if package else f"modules/{installed.key}")


class InDownload(NamedTuple):
    key: str  # Of the call that downloaded it.
    path: str  # From the top of the download.


def in_download(path: str) -> InDownload | None:
    if not path.startswith(f"{DOWNLOADS}modules/"):
        return None
    key, _, inside = path.removeprefix(f"{DOWNLOADS}modules/").partition("/")
    return InDownload(key, inside)


def read_directory(root: Path, data_dir: Path | None = None) -> Snapshot:
    """Read a root module and the modules that it calls. What cannot be read is left out."""
    from tfwatch.plans.blocks import module_calls

    installed = _installed((data_dir or root / DOWNLOADS) / "modules" / "modules.json")
    files = read_files({LOCK_FILE: root / LOCK_FILE})
    modules: dict[str, str] = {}
    places: dict[str, Path] = {}
    calls: dict[str, dict[str, str]] = {}
    queue: list[tuple[str, str, Path, tuple[str, ...]]] = [("", ".", root, ())]
    while queue and len(modules) < MAX_MODULES:
        key, directory, place, callers = queue.pop()
        if directory in callers:
            continue
        modules[key] = directory
        if directory not in places:
            places[directory] = place
            own = read_files({join(directory, f.name): f for f in _listing(place) if is_module_file(f.name)})
            files |= own
            calls[directory] = module_calls(own)
        for name, source in calls[directory].items():
            called = f"{key}.{name}" if key else name
            if is_local(source):
                queue.append((called, join(directory, source), place / source, (*callers, directory)))
            elif entry := installed.get(called):
                queue.append((called, filed_under(entry), root / entry.dir, (*callers, directory)))
    return Snapshot(files | read_templates(files, places, root), modules, versions=_versions(installed))


def read_templates(files: dict[str, str], places: dict[str, Path], root: Path) -> dict[str, str]:
    """The templates that module files name. `places` says where each module's directory is on disk."""
    return read_files(dict(_named_templates(files, places, root)))


def _named_templates(
    files: dict[str, str], places: dict[str, Path], root: Path
) -> Iterator[tuple[str, Path]]:
    for path, text in files.items():
        directory = posixpath.dirname(path) or "."
        for argument in _TEMPLATE.findall(text):
            if not argument.startswith("/") and not _NEVER_READ.search(argument):
                base = places.get(directory, root / directory) if "${path.module}" in argument else root
                yield template_path(argument, directory), base / template_path(argument, ".")


def read_files(places: dict[str, Path]) -> dict[str, str]:
    files = {}
    for path, place in places.items():
        try:
            if place.is_file() and place.stat().st_size <= MAX_FILE_BYTES:
                files[path] = place.read_bytes().decode(errors="replace")
        except OSError:
            continue
    return files


def _versions(installed: dict[str, Installed]) -> dict[str, str]:
    return {key: entry.version for key, entry in installed.items() if entry.version}


def _listing(directory: Path) -> list[Path]:
    try:
        return sorted(directory.iterdir())
    except (OSError, ValueError):
        return []


def _installed(manifest: Path) -> dict[str, Installed]:
    try:
        return {
            entry.key: entry for entry in msgspec.json.decode(manifest.read_bytes(), type=_Manifest).modules
        }
    except (OSError, ValueError):
        return {}
