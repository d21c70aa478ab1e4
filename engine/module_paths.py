"""Give `path.module` in a downloaded module the value that it has in the user's own plan.

The engine takes it from `modules.json`, where a private data directory puts a path into tfwatch's home. The
user's is `.terraform/modules/KEY`, and must exist below the folder in which the engine works.
"""

import filecmp
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tfwatch.engine import modules
from tfwatch.engine.git.local import local_commit
from tfwatch.engine.job import EngineJob
from tfwatch.engine.shadow import shadow_for_plan
from tfwatch.plans.snapshot import DOWNLOADS, in_download, is_module_file, read_files

_USERS = Path(DOWNLOADS)
_ONLY_READS = re.compile(r'\b(?:template)?file\w*\(\s*(?:"\$\{)?path\.module\b')
_MAY_WRITE = re.compile(r'"(?:archive_file|external)"|\bdata\s+(?:archive_file|external)\b')


class ModulePaths:
    def __init__(self, job: EngineJob) -> None:
        self._job = job
        # The engine resolves links on the way to a download's own local modules, and no others.
        self.own = re.compile(
            "|".join(re.escape(f"{each}/") for each in (job.data_dir, job.data_dir.resolve()))
        )
        self._records = modules.records(job.data_dir)
        self._sources: dict[str, str] = {}  # By the key of the download.
        for folder in {record["Dir"] for record in self._records}:
            if key := self._download(folder):
                files = read_files({str(f): f for f in Path(folder).glob("*.t*") if is_module_file(f.name)})
                self._sources[key] = "\n".join([self._sources.get(key, ""), *files.values()])
        # The downloads in which the path can become a value, and does not only name a file to read.
        self.exposed = [
            key for key, text in self._sources.items() if "path.module" in _ONLY_READS.sub("", text)
        ]

    def users_copies_will_do(self) -> bool:
        """Whether the user's own `init` has fetched the same files, and a plan would write nothing there."""
        may_write = any(map(_MAY_WRITE.search, self._sources.values()))
        return not may_write and all(map(self._has_equal_copy, self.exposed))

    def with_users_copies(self) -> EngineJob:
        """In the user's folder, so `abspath()` holds too."""
        data_dir = self._job.scratch / "data"
        shutil.rmtree(data_dir, ignore_errors=True)
        (data_dir / "modules").mkdir(parents=True)
        for entry in self._job.data_dir.iterdir():
            if entry.name != "modules":
                (data_dir / entry.name).symlink_to(entry)
        records = [
            each | {"Dir": self.as_users(each["Dir"])}
            if self._download(each["Dir"]) in self.exposed
            else each
            for each in self._records
        ]
        modules.manifest(data_dir).write_text(json.dumps({"Modules": records}))
        return replace(self._job, runner=self._job.runner.with_env(TF_DATA_DIR=str(data_dir)))

    @contextmanager
    def in_stand_in(self) -> Iterator[EngineJob]:
        """Its path stays the same, or `abspath()` would differ in every plan. `-chdir` keeps `path.cwd`."""
        job, folder = self.with_users_copies(), self._job.kept / "stand-in"
        shutil.rmtree(folder, ignore_errors=True)
        try:
            stand_in = shadow_for_plan(job.directory, folder)
            (stand_in / _USERS).symlink_to(job.data_dir)
            yield replace(job, runner=replace(job.runner, prefix=(f"-chdir={stand_in}",)))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def as_users(self, text: str) -> str:
        return self.own.sub(DOWNLOADS, text)

    def _download(self, folder: str) -> str | None:
        found = in_download(self.as_users(folder))
        return found.key if found else None

    def _has_equal_copy(self, key: str) -> bool:
        """An apply may leave files in it. In a copy of another revision, they may be stale ones."""
        users = self._job.directory / _USERS
        own, theirs = self._job.data_dir / "modules" / key, users / "modules" / key
        with suppress(OSError, ValueError, LookupError):
            fetched = _fetched(self._records, key)
            is_fixed = not modules.is_moving(fetched[0]) and fetched == _fetched(modules.read(users), key)
            names = _files(own)
            if is_fixed or names == _files(theirs) or self._are_one_commit(own, theirs):
                return all(filecmp.cmp(own / name, theirs / name, shallow=False) for name in names)
        return False

    def _are_one_commit(self, *clones: Path) -> bool:
        own, theirs = (
            (clone / ".git").is_dir() and local_commit(clone, self._job.runner.home) for clone in clones
        )
        return bool(own) and own == theirs


def _fetched(records: list[dict[str, str]], key: str) -> tuple[str, str | None]:
    record = {record["Key"]: record for record in records}[key]
    return record["Source"], record.get("Version")


def _files(download: Path) -> set[Path]:
    found = (file.relative_to(download) for file in download.rglob("*") if file.is_file())
    return {name for name in found if ".git" not in name.parts}
