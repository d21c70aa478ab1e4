"""The `auth` key, and what `doctor` makes of it."""

import json

import pytest

from tests.daemon.http.signin.people import GROUPS
from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.loader import load_config
from tfwatch.engine import environment
from tfwatch.watch.doctor.examine import examine

OIDC = {
    "issuer": "https://id.example.com",
    "client_id": "tfwatch",
    "client_secret": "${OIDC_SECRET}",
} | GROUPS


@pytest.fixture
def write(tmp_path):
    def written(oidc=None, **settings):
        usual = {"external_url": "https://tfwatch.example.com", "auth": {"oidc": OIDC | (oidc or {})}}
        (file := tmp_path / "tfwatch.yaml").write_text(json.dumps(usual | settings))
        return file

    return written


def test_its_references_never_reach_a_plan(write, monkeypatch):
    monkeypatch.setenv("OIDC_SECRET", "s")
    assert "OIDC_SECRET" in environment.for_engine({}, frozenset())
    assert "OIDC_SECRET" not in environment.for_engine({}, load_config(write()).credentials)


@pytest.mark.parametrize("workers", [True, False])
def test_only_serve_needs_the_secret(write, workers):
    config = load_config(write(workers=workers, database="postgresql://db/tfwatch"), {})
    roles.for_working(config, {})
    roles.require_to_plan(config, [])
    with pytest.raises(UserError, match="OIDC_SECRET"):
        roles.for_serving(config)
    assert load_config(write(), {}, needs={"database"}).settings.auth is None


@pytest.mark.parametrize(
    ("oidc", "settings", "told"),
    [
        ({}, {"external_url": None}, "auth: it needs `external_url`"),
        ({"readers": [], "writers": None}, {}, "nobody could sign in"),
        ({"issuer": "http://id.example.com"}, {}, "expected https://"),
        ({"issuer": "id.example.com"}, {}, "expected a URL"),
        ({"client_secret": " "}, {}, "it is empty"),
        ({"writer": "platform"}, {}, "did you mean writers"),
    ],
)
def test_what_cannot_work_is_refused(write, oidc, settings, told):
    with pytest.raises(UserError, match=told):
        load_config(write(oidc, **settings), {"OIDC_SECRET": "s"})


@pytest.mark.parametrize("end", ["/", "/.well-known/openid-configuration"])
def test_an_issuer_may_be_pasted_as_providers_show_it(write, end):
    config = load_config(write({"issuer": f"https://id.example.com/realm{end}"}), {"OIDC_SECRET": "s"})
    assert config.settings.oidc.issuer == "https://id.example.com/realm"


def test_doctor_asks_the_provider(write, provider, home):
    def checks(**settings):
        found = examine(write(provider.settings, **settings), home, notify=False, resend=False)
        return [(each.status, each.detail) for each in found if each.name == "sign-in"]

    provider.metadata = {"issuer": f"{provider.url}/"}  # As Auth0 and Authentik write it.
    ((status, detail),) = checks()
    assert (status, detail.split()[-1]) == ("ok", "https://tfwatch.example.com/auth/callback")
    assert [status for status, _ in checks(external_url="http://tfwatch.example.com")] == ["ok", "warning"]
    provider.answers["/keys"] = (500, "")
    assert checks() == [("fault", f"The provider at {provider.url} answered 500 for /keys. Try again later.")]
