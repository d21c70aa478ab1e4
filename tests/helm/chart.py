"""The chart, and the values that the tests give it."""

import json

import yaml

from tests.support.kubernetes import run
from tests.support.tools import ROOT

CHART = ROOT / "helm"
SCALED = yaml.safe_load((CHART / "values-scaled.yaml").read_text())
OPTIONS = {
    "tokens": {"existingSecret": "tfwatch"},
    "configFiles": {"known_hosts": "git.example.com ssh-ed25519 AAAA\n"},
    "imagePullSecrets": [{"name": "registry"}],
    "envFrom": [{"secretRef": {"name": "cloud"}}],
    "secretMounts": ["git-ssh"],
    "extraVolumes": [{"name": "certificates", "configMap": {"name": "certificates"}}],
    "extraVolumeMounts": [{"name": "certificates", "mountPath": "/certificates"}],
    "podAnnotations": {"example.com/note": "1"},
    "podLabels": {"azure.workload.identity/use": "true"},
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [{"key": "tools", "operator": "Exists"}],
    "topologySpreadConstraints": [
        {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {}}
    ],
    "ingress": {"enabled": True, "host": "tfwatch.example.com", "className": "nginx", "tlsSecret": "tls"},
    "networkPolicy": {"enabled": True, "egress": [{"ports": [{"port": 443}]}]},
    "serviceMonitor": {"enabled": True},
    "prometheusRule": {"enabled": True},
    "dashboard": {"enabled": True},
}


def template(home, values):
    return run("helm", "template", "tfwatch", CHART, "--values=-", home=home, stdin=json.dumps(values))


def render(home, values):
    """The chart's objects, as {"Kind/name": object}."""
    done = template(home, values)
    assert done.returncode == 0, done.stderr
    objects = filter(None, yaml.safe_load_all(done.stdout))
    return {f"{item['kind']}/{item['metadata']['name']}": item for item in objects}


def pod(deployment):
    return deployment["spec"]["template"]["spec"]


def container(deployment):
    return pod(deployment)["containers"][0]
