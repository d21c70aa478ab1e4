"""scripts/tools.py, against a small Debian repository in a folder."""

import hashlib
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts import tools as installer
from tests.support import tools
from tests.support.stacks import write

needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="this system has no apt-get")
DEPENDENCIES = {"browser": "browser-common, libc6", "browser-common": "libc6", "libc6": ""}


def control(name, version=2, **fields):
    fields = {"Package": name, "Version": version, "Architecture": "all", "Maintainer": "tests"} | fields
    return "".join(f"{key}: {value}\n" for key, value in fields.items() if value) + "Description: none\n"


def present(name, state="install", **fields):
    return control(name, Status=f"{state} ok installed", **fields) + "\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder, index = tmp_path_factory.mktemp("repository"), []
    for name, depends in DEPENDENCIES.items():
        write(folder / name, {"DEBIAN/control": control(name, Depends=depends), f"usr/lib/{name}": ""})
        (folder / name / "DEBIAN").chmod(0o755)
        subprocess.run(["dpkg-deb", "--build", name], cwd=folder, check=True)
        package = (folder / f"{name}.deb").read_bytes()
        file = {
            "Filename": f"{name}.deb",
            "Size": len(package),
            "SHA256": hashlib.sha256(package).hexdigest(),
        }
        index.append(control(name, Depends=depends, **file))
    return write(folder, {"Packages": "\n".join(index)})


SYSTEMS = {
    "nothing": {},
    "the same packages": {"status": "".join(map(present, DEPENDENCIES))},
    "only the dependency": {"status": present("browser-common")},
    "an older one on hold": {"status": present("browser", "hold", version=1)},
    "a newer one": {"status": present("browser", version=3)},
    "a broken package": {"status": present("other", Depends="absent")},
    "a hook that fails": {"etc/apt.conf.d/hook": 'APT::Update::Post-Invoke { "false"; };\n'},
}


@needs_apt
@pytest.mark.parametrize("system", SYSTEMS)
def test_what_the_system_has_changes_nothing_that_is_unpacked(system, repository, tmp_path, monkeypatch):
    files = {
        "apt.conf": f'Dir::Etc "{tmp_path}/etc";\nDir::State::status "{tmp_path}/status";\n',
        "etc/sources.list": f"deb [trusted=yes] copy:{repository} ./\n",
        "status": "",
    }
    write(tmp_path, files | SYSTEMS[system])
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    installer.from_debian(["browser"], tmp_path / "prefix")
    assert {file.name for file in tmp_path.glob("prefix/usr/lib/*")} == {"browser", "browser-common"}


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The prefixes that were installed into, in a .tools/ of the test's own."""
    prefixes = []

    async def download(_specs, prefix):
        prefixes.append(prefix)
        time.sleep(0.05)  # Long enough for the others to ask.

    monkeypatch.setattr(installer, "TOOLS", tmp_path / ".tools")
    monkeypatch.setattr(installer, "from_conda_forge", download)
    return prefixes


def test_many_that_ask_at_once_share_one_download(downloads):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(installer.install, ["tofu"] * 4))
    assert downloads == [installer.TOOLS / "tofu"]


def test_a_new_version_replaces_a_link_and_leaves_the_shared_copy(downloads, tmp_path):
    shared = write(tmp_path / "shared", {installer.STAMP: "opentofu=1.6.0"})
    installer.TOOLS.mkdir()
    (installer.TOOLS / "tofu").symlink_to(shared)
    installer.install("tofu")
    assert downloads == [installer.TOOLS / "tofu"]
    assert (shared / installer.STAMP).read_text() == "opentofu=1.6.0"


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_program_that_cannot_be_had_fails_in_ci_and_is_skipped_elsewhere(
    ci, outcome, tmp_path, monkeypatch
):
    monkeypatch.setattr(tools, "installed", lambda _: tmp_path)
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        tools.tool("prometheus", "no-such-program")
    assert raised.type is outcome.Exception
