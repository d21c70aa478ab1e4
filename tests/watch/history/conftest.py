import pytest

from tests.engine.git.servers import Upstream
from tests.plans.support import entry, plan
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import read_directory
from tfwatch.watch.history.reader import read_history


def block(body="", name="db"):
    return f'resource "thing" "{name}" {{\n  {body}\n}}\n'


def update(address="thing.db", before=None, after=None, **more):
    """By default `size` goes from large to small."""
    return entry(address, "update", before or {"size": "large"}, after or {"size": "small"}, **more)


def subject(history):
    return history.edit and history.edit.subject


class Repository(Upstream):
    home = None

    def edit(self, subject, main=None):
        """`main` is the text of main.tf, or the files by path."""
        return self.commit({"main.tf": main} if isinstance(main, str) else main or {}, subject)

    def ask(self, *resources, path=("size",), root=".", variables=None, directory=None, **options):
        """The history of a value of the first resource."""
        resources = resources or [update()]
        directory = directory or self.path / root
        capture = Capture(plan(*resources, variables=variables), read_directory(directory))
        key = Key(resources[0]["address"])
        return read_history(capture, directory, {key: [path]}, self.home, **options).get(key, {}).get(path)


@pytest.fixture
def repo(tmp_path, home):
    repository = Repository(tmp_path / "infra")
    repository.home = home
    return repository


@pytest.fixture
def shrunk(repo):
    repo.edit("Add the db", block('size = "large"'))
    repo.edit("Shrink the db", block('size = "small"'))
    repo.edit("Fix typo in README", {"README.md": "Hello"})
    return repo
