"""The chart on a real API server, which checks what `helm lint` does not."""

import json

import pytest

from tests.helm.chart import CHART, OPTIONS, SCALED, pod, render
from tests.support.kubernetes import kubernetes


def operator_crd(kind):
    """A stand-in for one of the Prometheus Operator's: the real name, but no check of the fields."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("cluster")) as cluster:
        for kind in "ServiceMonitor", "PrometheusRule":
            cluster.must("kubectl", "create", "-f-", stdin=json.dumps(operator_crd(kind)))
        cluster.must("kubectl", "wait", "--for=condition=Established", "crd", "--all", "--timeout=90s")
        yield cluster


@pytest.fixture
def namespace(cluster):
    return cluster.restricted_namespace()


@pytest.fixture
def deploy(cluster, namespace):
    def run(values):
        command = ["upgrade", "--install", "tfwatch", CHART, "-n", namespace, "--reset-values", "--values=-"]
        return cluster.must("helm", *command, stdin=json.dumps(values))

    return run


@pytest.fixture
def admit(cluster, namespace):
    """Ask for a pod, as a controller would. Pod Security enforces nothing on a Deployment itself."""

    def run(spec):
        manifest = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec})
        options = ["-n", namespace, "--dry-run=server", "--warnings-as-errors", "-f-"]
        return cluster.run("kubectl", "create", *options, stdin=manifest).stderr

    return run


def test_the_default_installs_upgrades_scales_out_and_comes_back_to_the_same_volume(
    cluster, namespace, deploy
):
    assert "history in SQLite" in deploy({})
    volume = cluster.get(namespace, "pvc")

    deploy(OPTIONS | {"image": {"tag": "next"}})
    deployment = cluster.get(namespace, "deployments")["Deployment/tfwatch"]
    assert pod(deployment)["containers"][0]["image"] == "tfwatch:next"

    assert "pools of workers: production, staging" in deploy(SCALED)
    assert len(cluster.get(namespace, "deployments")) == 3

    deploy({})
    (deployment,) = cluster.get(namespace, "deployments").values()
    assert deployment["spec"]["strategy"] == {"type": "Recreate"}
    cluster.must("helm", "uninstall", "tfwatch", "-n", namespace)
    (kept,) = cluster.get(namespace, "pvc,deployments").values()
    assert kept["metadata"]["uid"] == volume["PersistentVolumeClaim/tfwatch"]["metadata"]["uid"]


def test_the_scaled_mode_installs_with_every_option_and_upgrades(cluster, namespace, deploy):
    deploy(SCALED | OPTIONS)
    deploy(SCALED | OPTIONS | {"workers": {"production": {"replicas": 5}}})
    kinds = "deployments,pdb,pvc,ingresses,networkpolicies,servicemonitors,prometheusrules"
    objects = cluster.get(namespace, kinds)
    assert objects["Deployment/tfwatch-worker-production"]["spec"]["replicas"] == 5
    assert objects.keys() == {
        "Deployment/tfwatch",
        "Deployment/tfwatch-worker-production",
        "PodDisruptionBudget/tfwatch",
        "PodDisruptionBudget/tfwatch-worker-production",
        "NetworkPolicy/tfwatch",
        "NetworkPolicy/tfwatch-worker-production",
        "Ingress/tfwatch",
        "ServiceMonitor/tfwatch",
        "PrometheusRule/tfwatch",
    }


@pytest.mark.parametrize("values", [{}, SCALED | OPTIONS], ids=["default", "scaled"])
def test_every_pod_is_admitted_at_the_restricted_level(cluster, namespace, deploy, admit, tmp_path, values):
    deploy(values)
    specs = [pod(deployment) for deployment in cluster.get(namespace, "deployments").values()]
    specs.append(render(tmp_path, values)["Pod/tfwatch-test"]["spec"])
    assert {admit(spec) for spec in specs} == {""}

    del specs[0]["securityContext"]
    assert 'violates PodSecurity "restricted' in admit(specs[0])
