"""Install the programs that the demo and the tests run, into .tools/, without root.

Usage: tools.py [NAME...]   (no name installs them all)
"""

import asyncio
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"

PROVIDERS = {
    "archive": "2.8.0",
    "aws": "6.46.0",
    "external": "2.4.0",
    "local": "2.9.0",
    "null": "3.3.0",
    "random": "3.9.0",
    "time": "0.14.0",
    "tls": "4.3.0",
}
CONDA_FORGE = {
    "tofu": ["opentofu=1.11.5"],
    "terraform": ["terraform=1.15.5"],
    "terraform-1.5": ["terraform=1.5.7"],
    "terraform-0.13": ["terraform=0.13.7"],
    "terraform-0.12": ["terraform=0.12.31"],
    "terragrunt": ["terragrunt=1.0.6"],
    "providers": [f"terraform-provider-{name}={version}" for name, version in PROVIDERS.items()],
    "postgresql": ["postgresql=18"],
    "kubernetes": ["kubernetes-helm=4.2", "kubernetes-server=1.34", "kubernetes-client=1.34", "etcd=3.4"],
    "openssh": ["openssh"],
    "nss_wrapper": ["nss_wrapper"],  # Run as root, sshd wants a system user that need not exist.
    "actionlint": ["actionlint=1.7"],
}
# conda-forge has no promtool, Alertmanager or Chromium.
DEBIAN = {
    "prometheus": ["prometheus", "prometheus-alertmanager"],
    "chromium": ["chromium", "fonts-dejavu-core"],
}
RUN_AS_NOBODY = ("postgresql", "openssh", "nss_wrapper")


async def from_conda_forge(specs: list[str], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def from_debian(packages: list[str], prefix: Path) -> None:
    """Unpack the packages and whatever they need that this system lacks. No service is started."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("lists", "archives"):
            Path(scratch, folder, "partial").mkdir(parents=True)
        options = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1"]
        apt = ["apt-get", "-qq", *(f"-o{option}" for option in options), "-oAPT::Sandbox::User=root"]
        subprocess.run([*apt, "update"], check=True)
        fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends", "--yes"]
        subprocess.run([*apt, *fetch, *packages], check=True)
        for package in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, prefix], check=True)


def relocate_alertmanager(prefix: Path) -> None:
    """Debian builds in the path of its templates. A relative one of the same length finds them here."""
    program = prefix / "usr" / "bin" / "prometheus-alertmanager"
    absolute, relative = b"/usr/share/prometheus/alertmanager", b"usr//share/prometheus/alertmanager"
    program.write_bytes(program.read_bytes().replace(absolute, relative))


def empty_prefix(name: str) -> Path:
    """Under root some servers run as nobody. If nobody cannot enter the checkout, they live outside it."""
    prefix = TOOLS / name
    shutil.rmtree(prefix.resolve(), ignore_errors=True)
    prefix.unlink(missing_ok=True)
    TOOLS.mkdir(exist_ok=True)
    is_private = not all(folder.stat().st_mode & stat.S_IXOTH for folder in prefix.parents)
    if name in RUN_AS_NOBODY and os.geteuid() == 0 and is_private:
        prefix.symlink_to(tempfile.mkdtemp(prefix=f"tfwatch-{name}-"))
        prefix.chmod(0o755)
    else:
        prefix.mkdir()
    return prefix.resolve()


def install(name: str) -> None:
    prefix = TOOLS / name
    wanted = CONDA_FORGE.get(name) or DEBIAN[name]
    stamp = prefix / ".installed"
    if stamp.exists() and stamp.read_text().split() == wanted:
        return
    if name in DEBIAN and not shutil.which("apt-get"):
        print(f"No apt-get here: the tests will look for {name} on PATH.", file=sys.stderr)
        return
    print(f"Installing {name} into {prefix}", file=sys.stderr)
    prefix = empty_prefix(name)
    if name in DEBIAN:
        from_debian(wanted, prefix)
    else:
        asyncio.run(from_conda_forge(wanted, prefix))
    if name == "prometheus":
        relocate_alertmanager(prefix)
    stamp.write_text("\n".join(wanted))


if __name__ == "__main__":
    for tool in sys.argv[1:] or [*CONDA_FORGE, *DEBIAN]:
        install(tool)
