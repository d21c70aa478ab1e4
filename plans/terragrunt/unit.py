"""What Terragrunt made a root module from. Unless it says otherwise, a path starts at the unit's folder."""

import posixpath

from msgspec import Struct

UNIT_FILE = "terragrunt.hcl"
VALUES_FILE = "terragrunt.values.hcl"  # A stack writes one beside each of its units.


class Generated(Struct, frozen=True):
    """The lines that a file was generated from."""

    file: str
    line: int
    line_for_line: bool = False  # Then `line` stands for the generated file's first, and otherwise for all.


class InStack(Struct, frozen=True):
    """The `unit` block that a unit is generated from."""

    file: str
    name: str
    template: str | None  # The folder that is copied to the unit, unless it is fetched.
    is_nested: bool = False  # Then the file was evaluated somewhere else, as a generated copy.


class Unit(Struct, frozen=True, kw_only=True):
    directory: str  # Absolute, as `get_terragrunt_dir()` gives it.
    top: str | None = None  # Absolute: the repository's.
    files: dict[str, str] = {}  # Its configuration, with all that this includes or reads as configuration.
    found: list[str] = []  # What else that looked for and found. A folder ends in a slash.
    # The variables that something beats `inputs` for. None if that may be any of them.
    overridden: list[str] | None = None
    source: str | None = None  # Less credentials. None if there is none, or it cannot be worked out.
    module: str | None = None  # The root module's folder, unless it was downloaded.
    download: str | None = None  # The same for all units that download one source, whatever its `ref`.
    own: list[str] = []  # The root module's files that were copied from the unit.
    generated: dict[str, Generated] = {}  # By their paths in the root module.
    stack: InStack | None = None

    def __repr__(self) -> str:
        return "<Unit>"  # Inputs may be secret.

    def text(self, file: str) -> str | None:
        return self.files.get(file)

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.found or f"{path}/" in self.found

    def as_written(self, path: str) -> str:
        """What is in a stack's unit is a copy of what is in its template."""
        template = self.stack and self.stack.template
        is_inside = not f"{path}/".startswith("../")
        return posixpath.normpath(f"{template}/{path}") if template and is_inside else path

    def surely_sets(self, variable: str) -> bool:
        """Whether an input of that name, if there is one, is what the engine used."""
        return self.overridden is not None and variable not in self.overridden
