import pytest

from tests.engine.git.servers import Upstream
from tfwatch.watch.workspaces.credentials import credentials_of_others

CONFIG = """
database: ${DATABASE}
defaults: {env: {A: "${SHARED}"}}
workspaces:
  - {name: app, path: elsewhere, env: {A: "${NAMED}"}}
discover:
  - {path: infra, include: "prod/**", env: {A: "${PROD}"}}
  - {path: infra, exclude: [prod], vars: {a: "${DEV}"}}
  - {path: /only/on/the/daemon, prefix: "far/", env: {A: "${FAR}"}}
  - {git: {url: "https://example.com/acme/one.git", token: "${GIT}"}, prefix: "git/", env: {A: "${ONE}"}}
  - {git: {url: "https://example.com/acme/two.git"}, prefix: "git/", env: {A: "${TWO}"}}
  - {path: [not, a, path], env: {A: "${BROKEN}"}}
"""
ALL = {"DATABASE", "SHARED", "NAMED", "PROD", "DEV", "FAR", "GIT", "ONE", "TWO", "BROKEN"}


@pytest.mark.parametrize(
    ("workspace", "folder", "own"),
    [
        ("app", "infra/app", {"NAMED"}),
        ("prod/db", "infra/prod/db", {"PROD"}),
        ("dev/db:eu", "infra/dev/db", {"DEV"}),
        ("infra", "infra", {"DEV"}),
        ("far/db", "builds/db", {"FAR"}),
        ("git/db", "clone/db", {"TWO"}),
        ("git/two", "clone", {"TWO"}),
        ("git/db", "no-clone/db", set()),
        ("pushed", "infra/dev/db", set()),
    ],
)
def test_a_workspace_has_the_defaults_variables_and_its_own_entrys(tmp_path, home, workspace, folder, own):
    Upstream(tmp_path / "clone").git("remote", "add", "origin", "git@example.com:acme/two")
    (config := tmp_path / "tfwatch.yaml").write_text(CONFIG)
    assert ALL - credentials_of_others(config, workspace, tmp_path / folder, home) == {"SHARED", *own}
