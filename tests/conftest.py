import gc
import os
import shutil
import signal
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from tests.support import tools
from tests.support.cli import Cli
from tests.support.forges.gitea import gitea
from tests.support.plans import Recorder
from tests.support.postgres import postgres
from tfwatch.cli.main import COLLECT_AFTER_OBJECTS
from tfwatch.config.home import Home
from tfwatch.storage.database import Database

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("TF_", "TFWATCH_", "TG_", "AWS_", "GIT_"))]:
    del os.environ[name]
os.environ.pop("COLUMNS", None)  # It would wrap the tables that tests read.
os.environ.update(
    CHECKPOINT_DISABLE="1",
    AWS_EC2_METADATA_DISABLED="true",
    GIT_CONFIG_GLOBAL=os.devnull,
    GIT_AUTHOR_NAME="tests",
    GIT_AUTHOR_EMAIL="tests@example.com",
    GIT_COMMITTER_NAME="tests",
    GIT_COMMITTER_EMAIL="tests@example.com",
)
# A shell starts background jobs with SIGINT ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As in the command itself. By default, collecting garbage takes a sixth of the tests' time.
gc.set_threshold(COLLECT_AFTER_OBJECTS)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests that need a real program.")


def pytest_configure(config):
    tools.quick = config.getoption("quick")
    tools.showing_output = config.pluginmanager.get_plugin("capturemanager").global_and_fixture_disabled


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def postgresql():
    """One server for all the tests that leave it running."""
    with postgres() as server:
        yield server


@pytest.fixture
def database_url(request):
    """None is SQLite in the home. Mark a test `both_databases` to run it on PostgreSQL too."""
    on_postgresql = getattr(request, "param", None) == "postgresql"
    return request.getfixturevalue("postgresql").new_database() if on_postgresql else None


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """An empty history to copy, since migrating costs more than most tests do."""
    home = Home(tmp_path_factory.mktemp("migrated"))
    Database.open(None, home).close()
    return home.database


@pytest.fixture
def database(database_url, home, migrated_sqlite):
    if database_url is None and not home.database.exists():
        shutil.copy(migrated_sqlite, home.folder())
    with closing(Database.open(database_url, home)) as opened:
        yield opened


@pytest.fixture
def recorder(home, database):
    """It shares its home, and so its history, with `cli`."""
    return Recorder(home, database)


@pytest.fixture(scope="session")
def gitea_server():
    with gitea() as server:
        yield server
