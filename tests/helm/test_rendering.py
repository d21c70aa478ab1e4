import json
import re
import subprocess
import tomllib
from pathlib import PurePosixPath

import pytest
import yaml
from fastapi.routing import iter_route_contexts

from tests.daemon.http.harness import served
from tests.helm.chart import CHART, OPTIONS, SCALED, container, pod, render, template
from tests.support.prometheus import RULES, program
from tests.support.tools import ROOT
from tfwatch.config import roles
from tfwatch.config.loader import load_config

DATABASE = {"database": {"existingSecret": "db"}}
KEY = {"fingerprintKey": {"existingSecret": "key"}}
OIDC = {"issuer": "https://id.example.com", "client_id": "tfwatch", "writers": ["platform"]}
SIGN_IN = {"external_url": "https://tfwatch.example.com", "auth": {"oidc": OIDC}}


def environment(deployment):
    return {entry["name"]: entry.get("value") for entry in container(deployment)["env"]}


def test_the_default_is_one_pod_on_a_volume_and_needs_no_crd(tmp_path):
    objects = render(tmp_path, {})
    kinds = {"ConfigMap", "Deployment", "PersistentVolumeClaim", "Pod", "Service", "ServiceAccount"}
    assert {item["kind"] for item in objects.values()} == kinds
    deployment = objects["Deployment/tfwatch"]
    assert (deployment["spec"]["replicas"], deployment["spec"]["strategy"]) == (1, {"type": "Recreate"})
    assert {"name": "data", "persistentVolumeClaim": {"claimName": "tfwatch"}} in pod(deployment)["volumes"]
    assert container(deployment)["securityContext"]["readOnlyRootFilesystem"]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"serve": {"replicas": 2}}, "cannot share SQLite"),
        ({"serve": {"replicas": 2}} | DATABASE, "would run every plan"),
        ({"workers": {"all": {}}} | KEY, "Set database.existingSecret"),
        ({"workers": {"all": {}}} | DATABASE, "Set fingerprintKey.existingSecret"),
        ({"persistence": {"enabled": False}} | DATABASE, "Set fingerprintKey.existingSecret"),
        ({"config": {"database": "postgresql://db"}}, "password in a ConfigMap"),
        ({"config": {"workers": True}}, "add a pool"),
        ({"configFiles": {"tfwatch.yaml": ""}}, "under config"),
        ({"ingress": OPTIONS["ingress"]}, "Set tokens.existingSecret"),
        ({"ingress": {"enabled": True}, "tokens": OPTIONS["tokens"]}, "Set ingress.host"),
        ({"prometheusRule": {"enabled": True, "disabled": ["Drift"]}}, "no such alert"),
        ({"tokens": {"metricsKey": "metrics-token"}}, "metrics would stay open"),
        ({"config": SIGN_IN}, "Set oidc.existingSecret"),
        ({"config": {"auth": {"oidc": OIDC}}}, "Set config.external_url"),
        ({"config": SIGN_IN | {"auth": {"oidc": OIDC | {"client_secret": "s"}}}}, "secret in a ConfigMap"),
        ({"oidc": {"existingSecret": "oidc"}}, "Set config.auth.oidc"),
        ({"replicaCount": 2}, "replicaCount"),
        ({"service": {"port": 99999}}, "/service/port"),
        (SCALED | {"workers": {"all": {"replica": 2}}}, "replica"),
        (SCALED | {"workers": {"Big_Pool": {}}}, "Big_Pool"),
    ],
)
def test_values_that_cannot_work_are_refused_with_the_reason(tmp_path, values, reason):
    done = template(tmp_path, values)
    assert done.returncode != 0
    assert reason in done.stderr


def test_a_pool_has_the_shared_settings_and_its_own_but_no_other_pools(tmp_path):
    own = {
        "replicas": 0,
        "labels": {"account": "a"},
        "env": [{"name": "REGION", "value": "own"}, {"name": "ONLY_A", "value": "1"}],
        "secretMounts": ["only-a"],
        "resources": {"limits": {"memory": "9Gi"}},
        "securityContext": {"readOnlyRootFilesystem": False},
        "serviceAccount": {"create": False, "name": "theirs"},
    }
    shared = {"env": [{"name": "REGION", "value": "shared"}], "secretMounts": ["git"]}
    objects = render(tmp_path, SCALED | shared | {"workers": {"a": own, "b": {}}})
    a, b = objects["Deployment/tfwatch-worker-a"], objects["Deployment/tfwatch-worker-b"]

    assert (a["spec"]["replicas"], b["spec"]["replicas"]) == (0, 1)
    assert (container(a)["args"][2:], container(b)["args"][2:]) == (["--label=account=a"], [])
    assert [entry["value"] for entry in container(a)["env"] if entry["name"] == "REGION"] == ["own"]
    assert environment(b)["REGION"] == "shared"
    assert environment(a).keys() - environment(b).keys() == {"ONLY_A"}
    assert [v["secret"]["secretName"] for v in pod(a)["volumes"] if "secret" in v] == ["git", "only-a"]
    assert [v["secret"]["secretName"] for v in pod(b)["volumes"] if "secret" in v] == ["git"]
    assert container(a)["resources"] == SCALED["resources"] | own["resources"]
    assert container(b)["resources"] == SCALED["resources"]
    assert [container(d)["securityContext"]["readOnlyRootFilesystem"] for d in (a, b)] == [False, True]
    assert [pod(d)["serviceAccountName"] for d in (a, b)] == ["theirs", "tfwatch-worker-b"]
    assert "ServiceAccount/theirs" not in objects


def test_workers_get_neither_the_api_tokens_nor_the_services_traffic(tmp_path):
    objects = render(tmp_path, SCALED)
    selector = objects["Service/tfwatch"]["spec"]["selector"].items()
    deployments = {name: item for name, item in objects.items() if item["kind"] == "Deployment"}
    selected = [
        n for n, d in deployments.items() if selector <= d["spec"]["template"]["metadata"]["labels"].items()
    ]
    with_tokens = [name for name, item in deployments.items() if "TFWATCH_WRITE_TOKEN" in environment(item)]
    assert selected == with_tokens == ["Deployment/tfwatch"]


def test_the_config_arrives_as_written_and_changing_it_restarts_no_pod(tmp_path):
    variables = {"account": 123456789012, "zip": "01234", "on": "yes", "template": "{{ .Release.Name }} ${A}"}
    config = {"workspaces": [{"name": "a", "git": {"url": "git@example.com:a.git"}, "vars": variables}]}
    files = {"a.tfvars": '  a = "b"\r\n\n'}
    objects = render(tmp_path, {"config": config, "configFiles": files})
    data = objects["ConfigMap/tfwatch"]["data"]
    assert yaml.safe_load(data.pop("tfwatch.yaml")) == config
    assert data == files
    assert objects["Deployment/tfwatch"] == render(tmp_path, {})["Deployment/tfwatch"]


def test_the_chart_ships_the_rules_and_the_dashboard_unchanged(tmp_path):
    objects = render(tmp_path, OPTIONS)
    assert objects["PrometheusRule/tfwatch"]["spec"] == yaml.safe_load(RULES.read_text())
    dashboard = json.loads((ROOT / "monitoring/grafana/dashboard.json").read_text())
    assert json.loads(objects["ConfigMap/tfwatch-dashboard"]["data"]["tfwatch.json"]) == dashboard


def test_the_rules_carry_the_configs_labels_and_follow_their_options(tmp_path):
    options = {
        "disabled": ["TfwatchDrift"],
        "alertLabels": {"cluster": "a"},
        "runbookUrl": "https://example.com",
    }
    config = SCALED["config"] | {"defaults": {"labels": {"tier": "1", "team": "web"}}}
    objects = render(tmp_path, {"config": config, "prometheusRule": {"enabled": True} | options})
    spec = objects["PrometheusRule/tfwatch"]["spec"]
    rules = {rule.get("alert") or rule["record"]: rule for rule in spec["groups"][0]["rules"]}

    for record in "tfwatch:workspaces", "tfwatch:unsilenced_findings":
        assert "team, owner, env, environment, tier, account)" in rules[record]["expr"]
    assert rules["tfwatch:root_findings"]["expr"].startswith("tfwatch:unsilenced_findings unless")
    assert "TfwatchDrift" not in rules
    assert rules["TfwatchHazard"]["labels"] == {"severity": "warning", "cluster": "a"}
    assert rules["TfwatchHazard"]["annotations"]["runbook_url"] == "https://example.com#tfwatchhazard"
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(spec))
    subprocess.run([program("promtool"), "check", "rules", tmp_path / "rules.yaml"], check=True)


def test_the_readme_describes_every_value():
    described = set(re.findall(r"`([\w.]+)`", (CHART / "README.md").read_text()))
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    schema = json.loads((CHART / "values.schema.json").read_text())["properties"]
    names = set()
    for name, value in values.items():
        is_section = isinstance(value, dict) and schema[name] != {"type": "object"}
        names |= {f"{name}.{key}" for key in value} if is_section and value else {name}
    assert names - described == set()


def test_the_chart_names_this_version_of_tfwatch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == project["version"]


@pytest.mark.parametrize(("asked", "left_out"), [({}, {"/metrics"}), ({"exposeMetrics": True}, set())])
def test_the_ingress_routes_everything_but_the_metrics_unless_asked(tmp_path, recorder, asked, left_out):
    ingress = render(tmp_path, OPTIONS | {"ingress": OPTIONS["ingress"] | asked})["Ingress/tfwatch"]
    (rule,) = ingress["spec"]["rules"]

    def covers(entry, path):
        is_below = entry["pathType"] == "Prefix" and PurePosixPath(path).is_relative_to(entry["path"])
        return is_below or path == entry["path"]

    with served(recorder) as daemon:
        paths = {route.path for route in iter_route_contexts(daemon.app.routes)}
    routed = {path for path in paths for entry in rule["http"]["paths"] if covers(entry, path)}
    assert paths - routed == left_out


def test_serve_and_its_scraper_get_the_same_metrics_token(tmp_path):
    objects = render(tmp_path, OPTIONS | {"tokens": {"existingSecret": "ours", "metricsKey": "scrape"}})
    env = {each["name"]: each for each in container(objects["Deployment/tfwatch"])["env"]}
    (endpoint,) = objects["ServiceMonitor/tfwatch"]["spec"]["endpoints"]
    secret = {"name": "ours", "key": "scrape"}
    assert env["TFWATCH_METRICS_TOKEN"]["valueFrom"]["secretKeyRef"] == secret
    assert endpoint["authorization"] == {"credentials": secret}


def test_only_serve_gets_the_clients_secret_and_sign_in_is_enough_for_an_ingress(tmp_path):
    values = {"config": SIGN_IN, "oidc": {"existingSecret": "oidc"}, "ingress": OPTIONS["ingress"]}
    objects = render(tmp_path, values | DATABASE | KEY | {"workers": {"all": {}}})
    (file := tmp_path / "tfwatch.yaml").write_text(objects["ConfigMap/tfwatch"]["data"]["tfwatch.yaml"])

    def config_of(deployment):
        variables = dict.fromkeys(environment(objects[f"Deployment/{deployment}"]), "from-a-secret")
        return load_config(file, variables | {"TFWATCH_DATABASE_URL": "postgresql://db/tfwatch"})

    oidc = roles.for_serving(config_of("tfwatch")).settings.oidc
    assert (oidc.client_secret.get_secret_value(), oidc.writers) == ("from-a-secret", ("platform",))
    (unset,) = roles.for_working(config_of("tfwatch-worker-all"), {}).unset
    assert unset.path == ("auth", "oidc", "client_secret")
