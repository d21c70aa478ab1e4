"""Install wrapper.sh, the script that Terragrunt is given as its engine, and exchange notes with it."""

import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path


@dataclass(frozen=True)
class Wrapper:
    notes: Path

    @property
    def path(self) -> Path:
        return self.notes / "engine"

    @property
    def working_dir(self) -> Path:
        """Where the plan ran."""
        return Path((self.notes / "working_dir").read_text())

    @property
    def has_planned(self) -> bool:
        return (self.notes / "working_dir").exists()

    def install(
        self,
        engine: str,
        downloads: Path,
        caches: Mapping[Path, Path],
        copy: Path | None = None,
        *,
        skip_lock: bool,
    ) -> None:
        """`caches` has the user's own folder for each in `downloads`. `copy` holds the unit, if it is one."""
        shutil.rmtree(self.notes, ignore_errors=True)  # A trial plans several times.
        self.notes.mkdir(parents=True)
        for name, cache in caches.items():
            (self.notes / "caches" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.notes / "caches" / name).symlink_to(cache)
        settings: Mapping[str, str | Path] = {
            "engine": engine,
            "downloads": downloads,
            "copy": copy or "",
            "python": sys.executable,
            "no_lock": "-lock=false" if skip_lock else "",
        }
        assignments = "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in settings.items())
        (self.notes / "settings").write_text(assignments)
        self.path.write_bytes(files(__package__).joinpath("wrapper.sh").read_bytes())
        self.path.chmod(0o700)

    def swap_lock(self, own: str, offered: str) -> None:
        (self.notes / "own.lock").write_text(own, encoding="utf-8")
        (self.notes / "offered.lock").write_text(offered, encoding="utf-8")
