"""A real Kubernetes API server on loopback. It validates and stores objects; no pod runs."""

import json
import secrets
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.prometheus import running
from tests.support.tools import free_port, tool


def run(program, *args, home, stdin=None):
    """Run helm or kubectl. They see only the kubeconfig in `home`, never the user's own clusters."""
    env = {"HOME": str(home), "KUBECONFIG": str(home / "kubeconfig")}
    command = [tool("kubernetes", program), *args]
    return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True)


@dataclass(frozen=True)
class Cluster:
    home: Path

    def run(self, program, *args, stdin=None):
        return run(program, *args, home=self.home, stdin=stdin)

    def must(self, program, *args, stdin=None):
        done = self.run(program, *args, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def get(self, namespace, kinds):
        """The objects of comma-separated kinds, as {"Kind/name": object}."""
        items = json.loads(self.must("kubectl", "get", kinds, "-n", namespace, "-o", "json"))["items"]
        return {f"{item['kind']}/{item['metadata']['name']}": item for item in items}

    def restricted_namespace(self):
        name = f"test-{secrets.token_hex(4)}"
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        items = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}},
            # A controller would make this one, but none runs.
            {
                "apiVersion": "v1",
                "kind": "ServiceAccount",
                "metadata": {"name": "default", "namespace": name},
            },
        ]
        self.must(
            "kubectl", "create", "-f-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        )
        return name


def etcd_command(home, url):
    peer = f"http://127.0.0.1:{free_port()}"
    return [
        tool("kubernetes", "etcd"),
        f"--data-dir={home / 'etcd'}",
        f"--listen-client-urls={url}",
        f"--advertise-client-urls={url}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]


def apiserver_command(home, etcd, port):
    return [
        tool("kubernetes", "kube-apiserver"),
        f"--etcd-servers={etcd}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        "--authorization-mode=RBAC",
        f"--token-auth-file={home / 'tokens.csv'}",
        f"--tls-cert-file={home / 'tls.crt'}",
        f"--tls-private-key-file={home / 'tls.key'}",
        f"--service-account-key-file={home / 'tls.key'}",
        f"--service-account-signing-key-file={home / 'tls.key'}",
        f"--service-account-issuer=https://127.0.0.1:{port}",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]


def write_credentials(home, url):
    token = secrets.token_hex()
    (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=tests"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=home, check=True, capture_output=True)
    kubeconfig = {
        "current-context": "tests",
        "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "admin"}}],
        "clusters": [{"name": "tests", "cluster": {"server": url, "certificate-authority": "tls.crt"}}],
        "users": [{"name": "admin", "user": {"token": token}}],
    }
    (home / "kubeconfig").write_text(json.dumps({"apiVersion": "v1", "kind": "Config"} | kubeconfig))


@contextmanager
def kubernetes(home):
    etcd, port = f"http://127.0.0.1:{free_port()}", free_port()
    url = f"https://127.0.0.1:{port}"
    write_credentials(home, url)
    with (
        httpx.Client(verify=ssl.create_default_context(cafile=home / "tls.crt"), trust_env=False) as client,
        running(etcd_command(home, etcd), home / "etcd.log", lambda: client.get(f"{etcd}/health").is_success),
        running(
            apiserver_command(home, etcd, port),
            home / "apiserver.log",
            lambda: client.get(f"{url}/readyz").is_success,
        ),
    ):
        yield Cluster(home)
