"""The Dockerfile's download step, run by a shell against release sites on loopback. No image is built."""

import hashlib
import os
import re
import subprocess
import threading
import tomllib
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml

from tests.helm.chart import CHART
from tests.support.tools import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text()
# program: the prefix of its build arguments, its download, and the list of checksums beside that.
RELEASES = {
    "tofu": ("OPENTOFU", "v1.2.3/tofu_1.2.3_linux_arm64.zip", "tofu_1.2.3_SHA256SUMS"),
    "terraform": ("TERRAFORM", "1.2.3/terraform_1.2.3_linux_arm64.zip", "terraform_1.2.3_SHA256SUMS"),
    "terragrunt": ("TERRAGRUNT", "v1.2.3/terragrunt_linux_arm64", "SHA256SUMS"),
}


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


@pytest.fixture
def site(tmp_path):
    for name, (_, download, checksums) in RELEASES.items():
        file = tmp_path / "site" / download
        file.parent.mkdir(parents=True, exist_ok=True)
        script = f"#!/bin/sh\necho {name}\n"
        if file.suffix == ".zip":
            with zipfile.ZipFile(file, "w") as archive:
                archive.writestr(name, script)
                archive.writestr("LICENSE", "")
        else:
            file.write_text(script)
        file.with_name(checksums).write_text(f"{'0' * 64}  {file.name}.gz\n{sha256(file)}  {file.name}\n")
    return tmp_path / "site"


@pytest.fixture
def build(site, tmp_path):
    """Run the step for one program, and return the programs that it installed, or None if it failed."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def run(name, checksum=""):
        env = {"PATH": os.environ["PATH"], "TARGETARCH": "arm64"}
        env |= dict(re.findall(r"^ARG (\w+)=(.*)", DOCKERFILE, re.MULTILINE))
        for other, (prefix, _, _) in RELEASES.items():
            env[f"{prefix}_RELEASES"] = f"http://127.0.0.1:{server.server_port}"
            env[f"{prefix}_VERSION"] = "1.2.3" if other == name else ""
        env[f"{RELEASES[name][0]}_SHA256"] = checksum
        script = re.search(r"<<'SCRIPT'\n(.*)\nSCRIPT\n", DOCKERFILE, re.DOTALL)[1]
        failed = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=env).returncode
        return (
            None if failed else [subprocess.check_output(file, text=True) for file in tmp_path.glob("bin/*")]
        )

    yield run
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", RELEASES)
class TestADownload:
    def test_is_installed_when_it_matches_the_releases_list(self, build, name):
        assert build(name) == [f"{name}\n"]

    def test_is_installed_when_it_matches_a_pinned_checksum(self, build, site, name):
        assert build(name, sha256(site / RELEASES[name][1])) == [f"{name}\n"]

    def test_fails_the_build_when_it_differs_from_a_pinned_checksum(self, build, name):
        assert build(name, "0" * 64) is None

    def test_fails_the_build_when_it_was_altered(self, build, site, name):
        with (site / RELEASES[name][1]).open("ab") as file:
            file.write(b"\n")
        assert build(name) is None

    def test_fails_the_build_when_the_list_leaves_it_out(self, build, site, name):
        _, download, checksums = RELEASES[name]
        (site / download).with_name(checksums).write_text("")
        assert build(name) is None


def test_the_build_context_holds_every_folder_of_the_package():
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "package-dir"
    ].values()
    assert {f"!{folder}" for folder in folders} <= set((ROOT / ".dockerignore").read_text().splitlines())


def test_the_chart_runs_as_the_user_that_the_image_has_in_etc_passwd():
    user = yaml.safe_load((CHART / "values.yaml").read_text())["podSecurityContext"]["runAsUser"]
    assert f"useradd --uid {user} " in DOCKERFILE
