import os

import pytest
from hypothesis import HealthCheck, settings

from tfwatch.config.home import Home

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("TF_", "TFWATCH_", "TG_", "AWS_", "GIT_"))]:
    del os.environ[name]
os.environ.update(
    CHECKPOINT_DISABLE="1",
    AWS_EC2_METADATA_DISABLED="true",
    GIT_CONFIG_GLOBAL=os.devnull,
    GIT_AUTHOR_NAME="tests",
    GIT_AUTHOR_EMAIL="tests@example.com",
    GIT_COMMITTER_NAME="tests",
    GIT_COMMITTER_EMAIL="tests@example.com",
)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")
