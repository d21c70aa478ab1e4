from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfwatch.config.errors import UserError
from tfwatch.config.loader import load_config
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Workspace

GOOD = """\
database: ${DATABASE_URL}
retention: 30d
defaults: {schedule: 2h, engine: tofu, labels: {team: platform, tier: low}}
workspaces:
  - name: network
    path: stack
    var_files: [prod.tfvars]
    labels: {tier: high}
notify:
  - {type: slack, url: "${HOOK}", match: {team: platform}}
"""
ENVIRON = {"DATABASE_URL": "postgres://u:hunter2@db/tfwatch", "HOOK": "https://example.com/hunter2"}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "stack").mkdir()
    (tmp_path / "stack" / "prod.tfvars").touch()

    def load(text, **environ):
        file = tmp_path / "tfwatch.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(file, ENVIRON | environ)

    return load


def problems(load, text):
    with pytest.raises(UserError) as refusal:
        load(text)
    return str(refusal.value)


def test_workspaces_inherit_defaults_and_find_paths_beside_the_file(load, tmp_path):
    (workspace,) = load(GOOD).settings.workspaces
    assert workspace.path == tmp_path / "stack"
    assert workspace.schedule.every == timedelta(hours=2)
    assert (workspace.engine, workspace.labels) == ("tofu", {"team": "platform", "tier": "high"})


def test_references_are_filled_in_and_never_shown(load):
    config = load(GOOD)
    assert config.settings.database.get_secret_value() == "postgresql://u:hunter2@db/tfwatch"
    assert config.credentials == {"DATABASE_URL", "HOOK"}
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("${A}", "a: [b"),
        ("x-${A}-y", "x-a: [b-y"),
        ("${UNSET:-other}", "other"),
        ("${EMPTY:-other}", "other"),
        ("$${A}", "${A}"),
        ("$A and ${var.name}", "$A and ${var.name}"),
    ],
)
def test_a_reference_is_text_and_not_yaml(load, written, meant):
    config = load(f'defaults: {{env: {{X: "{written}"}}}}', A="a: [b", EMPTY="")
    assert config.settings.defaults.env == {"X": meant}


def test_every_problem_is_reported_at_once_with_its_key_path(load):
    message = problems(
        load,
        """\
concurency: 3
recurrence: 3
recurrence: 4
workspaces:
  - {name: a, path: nowhere}
  - {name: a, path: stack, schedule: 61 * * * *, var_files: [dev.tfvars]}
  - {path: stack, timeout: soon, labels: {workspace: x}}
notify:
  - {type: slack, url: "${MISSING}"}
  - {type: webhook, url: hunter2}
  - {type: pigeon}
""",
    )
    assert "has 12 problems" in message
    for expected in (
        "line 1: concurency: unknown key; did you mean concurrency?",
        "line 3: recurrence: already given on line 2",
        "line 5: workspaces[0].path: there is no folder at",
        "line 6: workspaces[1].name: 'a' already names workspaces[0]",
        "line 6: workspaces[1].schedule: '61 * * * *' is not a valid cron line",
        "line 6: workspaces[1].var_files: there is no file at",
        "line 7: workspaces[2].name: this key is required",
        "line 7: workspaces[2].timeout: 'soon' is not a duration",
        "line 7: workspaces[2].labels.workspace: tfwatch's alerts already use",
        "line 9: notify[0].url: the environment variable MISSING is not set",
        "line 10: notify[1].url: expected a URL",
        "line 11: notify[2]: `type` is one of",
    ):
        assert expected in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.replace("\n", "  \n\n").encode(),
        GOOD.replace("tofu", "Tofu").replace("slack", "Slack").replace("2h", "2H").encode(),
        f"---\n{GOOD}discover:\nignore:\n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, saved):
    assert load(saved).settings == load(GOOD).settings


def test_yaml_does_not_reinterpret_names_refs_or_variables(load):
    text = """\
workspaces:
  - name: no
    git: {url: example.com:a.git, ref: 1.10}
    env: {PORT: 0080}
    vars: {count: 3, ratio: 0.5, account: 012345678901, version: 1.10, on: true, country: NO, none: null}
"""
    (workspace,) = load(text).settings.workspaces
    assert (workspace.name, workspace.git.ref, workspace.env) == ("no", "1.10", {"PORT": "0080"})
    assert workspace.vars == {
        "count": 3,
        "ratio": 0.5,
        "on": True,
        "none": None,
        "account": "012345678901",
        "version": "1.10",
        "country": "NO",
    }


def test_a_file_behind_a_link_is_followed_when_it_is_used(load, tmp_path):
    (tmp_path / "env").symlink_to("stack/prod.tfvars")
    assert load("defaults: {env_file: env}").settings.defaults.env_file == tmp_path / "env"


def test_a_merged_key_can_be_overridden_without_being_a_duplicate(load):
    text = "workspaces:\n- &a {name: a, path: stack, timeout: 1m}\n- {<<: *a, name: b}"
    assert [(w.name, w.timeout.seconds) for w in load(text).settings.workspaces] == [("a", 60), ("b", 60)]


def test_unnamed_receivers_are_named_after_their_type(load):
    entries = ["{type: slack, url: '${HOOK}'}"] * 2 + ["{type: webhook, name: slack-2, url: '${HOOK}'}"]
    receivers = load(f"notify: [{', '.join(entries)}]").settings.notify
    assert [receiver.name for receiver in receivers] == ["slack", "slack-3", "slack-2"]


def test_with_workers_a_reference_is_needed_only_where_it_is_used(load):
    text = (
        "database: ${DATABASE_URL}\nworkers: true\nworkspaces: [{name: a}, {name: b, env: {K: '${OTHER}'}}]"
    )
    config = load(text)
    config.require([("workspaces", 0), ("notify",)])
    with pytest.raises(UserError, match=r"workspaces\[1\].env.K: the environment variable OTHER is not set"):
        config.require([("workspaces", 1)])


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(35))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        pytest.param("a:\n\tb: hunter2", "line 2: found character", id="tab"),
        pytest.param("- a", "expected keys and values", id="list"),
        pytest.param("a: 1\n---\nb: 2", "line 2", id="two documents"),
        pytest.param("name: café".encode("latin-1"), "save it as UTF-8", id="latin-1"),
        pytest.param("workers: true", "workers: workers share a queue in PostgreSQL", id="workers on SQLite"),
        pytest.param("database: mysql://u:hunter2@db/x", "database: expected a postgresql://", id="mysql"),
        pytest.param("retention: 6M", "could mean minutes or months", id="months"),
        pytest.param("workspaces: [{name: a, git: {url: x}, path: ../up}]", "stays inside it", id="escape"),
        pytest.param("notify: [{type: slack, url: 'http://[hunter2'}]", "notify[0].url", id="broken URL"),
        pytest.param("- " * 100_000, "more than 40 levels", id="deep"),
        pytest.param("a: &a [*a]", "aliases expand past", id="cycle"),
        pytest.param(BOMB, "aliases expand past", id="bomb"),
        pytest.param("#" * (9 << 20), "larger than 8 MB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_not_quoted(load, text, says):
    message = problems(load, text)
    assert says in message
    assert "hunter2" not in message


KEYS = st.sampled_from([*Settings.model_fields, *Workspace.model_fields, "url", "type", "<<"])
VALUES = st.recursive(
    st.sampled_from(["x", "1", "~", "slack", '"${A}"', '"\\0"', "~x/y", "''"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(KEYS, inner), max_size=4).map(
            lambda kv: "{" + ", ".join(map(": ".join, kv)) + "}"
        )
    ),
)


@given(VALUES | st.text())
def test_any_document_loads_or_is_refused_with_a_message(tmp_path_factory, text):
    file = tmp_path_factory.mktemp("config") / "tfwatch.yaml"
    file.write_text(text)
    try:
        said = str(load_config(file, {}).file)
    except UserError as error:
        said = str(error)
    assert "tfwatch.yaml" in said
