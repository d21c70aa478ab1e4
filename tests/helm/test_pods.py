"""No pod can run here, so these tests do a kubelet's part: volumes, environment, arguments and probes."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from tests.helm.chart import container, pod, render
from tests.support.postgres import postgres
from tests.support.prometheus import running
from tests.support.stacks import CLEAN, Stack, write
from tests.support.tools import eventually, free_port

SECRET = {key: secrets.token_hex() for key in ("fingerprint-key", "read-token", "write-token")}
NAMED = {"existingSecret": "tfwatch"}
MODES = {
    "default": {"tokens": NAMED},
    "scaled": {
        "tokens": NAMED,
        "database": NAMED,
        "fingerprintKey": NAMED,
        "workers": {"web": {"labels": {"team": "web"}}},
    },
}


def project(folder, files):
    """Write or update a ConfigMap's volume as a kubelet does: by swapping one link."""
    version = write(folder / f"..{secrets.token_hex(4)}", files)
    (folder / "..next").symlink_to(version.name)
    (folder / "..next").replace(folder / "..data")
    for name in files:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")


class Pod:
    """One Deployment's pod, with its file system below `root` and a loopback port of its own."""

    def __init__(self, root, name, values):
        root.mkdir()
        self.root = root
        self.objects = render(root, values | {"listen": {"host": "127.0.0.1", "port": free_port()}})
        self.spec, self.container = pod(self.objects[name]), container(self.objects[name])
        self.mounts = {m["name"]: Path(f"{root}{m['mountPath']}") for m in self.container["volumeMounts"]}
        for folder in self.mounts.values():
            folder.mkdir(parents=True)
        self.update(self.objects)

    def update(self, objects):
        for volume in self.spec["volumes"]:
            if source := volume.get("configMap"):
                project(self.mounts[volume["name"]], objects[f"ConfigMap/{source['name']}"]["data"])

    def environment(self, secret):
        env = {name: os.environ[name] for name in ("PATH", "CHECKPOINT_DISABLE", "AWS_EC2_METADATA_DISABLED")}
        env |= {"HOME": str(self.mounts["home"]), "TMPDIR": str(self.mounts["tmp"])}
        for entry in self.container["env"]:
            if "value" in entry:
                path = Path(f"{self.root}{entry['value']}")
                assert any(map(path.is_relative_to, self.mounts.values())), f"{entry} is on no volume"
                env[entry["name"]] = str(path)
            else:
                env[entry["name"]] = secret[entry["valueFrom"]["secretKeyRef"]["key"]]
        return env

    def url(self, port="http"):
        ports = {entry["name"]: entry["containerPort"] for entry in self.container["ports"]}
        return f"http://127.0.0.1:{ports[port]}"

    def probe(self, kind):
        request = self.container[f"{kind}Probe"]["httpGet"]
        # A kubelet names the pod by its address.
        headers = {"Host": "pod.example.com"}
        return httpx.get(self.url(request["port"]) + request["path"], headers=headers, timeout=60).is_success

    def has_planned(self, workspace):
        metrics = httpx.get(f"{self.url()}/metrics", timeout=60).text
        return f'tfwatch_last_run_success{{workspace="{workspace}"}} 1' in metrics

    @contextmanager
    def started(self, secret):
        command = [Path(sys.executable).with_name("tfwatch"), *self.container["args"]]
        options = {"env": self.environment(secret), "cwd": self.root}
        with running(command, self.root / "log", lambda: self.probe("startup"), **options) as process:
            yield self
            process.terminate()
            assert process.wait(self.spec["terminationGracePeriodSeconds"]) == 0


def configured(values, stack, *names):
    defaults = {"engine": str(stack.engine), "labels": {"team": "web"}}
    workspaces = [{"name": name, "path": str(stack.path)} for name in names]
    return values | {"config": {"defaults": defaults, "workspaces": workspaces}}


@pytest.mark.parametrize("mode", MODES)
def test_the_rendered_pods_pass_their_probes_plan_follow_an_upgrade_and_stop(tmp_path, mode):
    stack = Stack(tmp_path / "stack").write(CLEAN).apply()
    values = configured(MODES[mode], stack, "first")
    objects = render(tmp_path, values)
    with ExitStack() as running_now:
        secret = SECRET.copy()
        if "database" in values:
            secret["url"] = running_now.enter_context(postgres()).new_database()
        pods = {
            name: running_now.enter_context(Pod(tmp_path / Path(name).name, name, values).started(secret))
            for name, item in objects.items()
            if item["kind"] == "Deployment"
        }
        serve = pods["Deployment/tfwatch"]
        eventually(lambda: all(one.probe("readiness") and one.probe("liveness") for one in pods.values()))
        eventually(lambda: serve.has_planned("first"))

        status, token = f"{serve.url()}/api/v1/status", {"Authorization": f"Bearer {secret['read-token']}"}
        assert [httpx.get(status, headers=given, timeout=60).status_code for given in ({}, token)] == [
            401,
            200,
        ]

        _, *helm_test = objects["Pod/tfwatch-test"]["spec"]["containers"][0]["command"]
        answers = subprocess.check_output([sys.executable, *helm_test, serve.url()], text=True)
        assert answers == "/readyz 200\n/metrics 200\n"

        upgraded = render(tmp_path, configured(MODES[mode], stack, "first", "second"))
        for one in pods.values():
            one.update(upgraded)
        eventually(lambda: serve.has_planned("second"))
