"""Install the programs that the demo and the tests run, into .tools/, without root.

Usage: tools.py [NAME...]   (no name installs them all)
"""

import asyncio
import fcntl
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
STAMP = ".installed"  # Written last, with the packages that were asked for.

PROVIDERS = {
    "archive": "2.8.0",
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
    "aws": ["terraform-provider-aws=6.46.0"],  # Apart, because it takes 1.3 GB.
    "postgresql": ["postgresql=18"],
    "consul": ["consul=1.7"],
    "kubernetes": ["kubernetes-helm=4.2", "kubernetes-server=1.34", "kubernetes-client=1.34", "etcd=3.4"],
    "openssh": ["openssh"],
    "nss_wrapper": ["nss_wrapper"],  # Run as root, sshd wants a system user that need not exist.
    "actionlint": ["actionlint=1.7"],
    "gitea": ["gitea=1.25"],
}
# conda-forge has no promtool, Alertmanager or Chromium.
DEBIAN = {
    "prometheus": ["prometheus", "prometheus-alertmanager"],
    "chromium": ["chromium", "chromium-common", "fonts-dejavu-core"],
}
RUN_AS_NOBODY = ("postgresql", "gitea", "openssh", "nss_wrapper")
# Only the sources and the proxy are the system's. Told what is installed, apt would leave out a package
# whose files a program expects beside itself, and would stop at any that is held or broken.
APT_ON_AN_EMPTY_SYSTEM = """
Dir::State::status "SCRATCH/status";
Dir::State::lists "SCRATCH/lists";
Dir::Cache "SCRATCH";
Dir::Cache::archives "SCRATCH/archives";
Debug::NoLocking "true";
APT::Sandbox::User "root";
#clear APT::Update;
"""


async def from_conda_forge(specs: list[str], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def from_debian(packages: list[str], prefix: Path) -> None:
    """Unpack the packages and all that they need, whatever this system has. No service is started."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ("lists", "archives"):
            (scratch / name / "partial").mkdir(parents=True)
        (scratch / "status").touch()
        (scratch / "apt.conf").write_text(APT_ON_AN_EMPTY_SYSTEM.replace("SCRATCH", folder))
        apt = ["apt-get", "-qq", f"--config-file={scratch / 'apt.conf'}"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *packages], check=True)
        for package in (scratch / "archives").glob("*.deb"):
            if not package.name.startswith("libc6_"):  # The C library must be the one of the system's loader.
                subprocess.run(["dpkg", "-x", package, prefix], check=True)


def relocate_alertmanager(prefix: Path) -> None:
    """Debian builds in the path of its templates. A relative one of the same length finds them here."""
    program = prefix / "usr" / "bin" / "prometheus-alertmanager"
    absolute, relative = b"/usr/share/prometheus/alertmanager", b"usr//share/prometheus/alertmanager"
    program.write_bytes(program.read_bytes().replace(absolute, relative))


def empty_prefix(name: str) -> Path:
    """Under root some servers run as nobody. If nobody cannot enter the checkout, they live outside it."""
    prefix = TOOLS / name
    outside = f"tfwatch-{name}-"
    # A link that someone else made may lead to a copy that other checkouts share.
    if not prefix.is_symlink() or prefix.readlink().name.startswith(outside):
        shutil.rmtree(prefix.resolve(), ignore_errors=True)
    prefix.unlink(missing_ok=True)
    is_private = not all(folder.stat().st_mode & stat.S_IXOTH for folder in prefix.parents)
    if name in RUN_AS_NOBODY and os.geteuid() == 0 and is_private:
        prefix.symlink_to(tempfile.mkdtemp(prefix=outside))
        prefix.chmod(0o755)
    else:
        prefix.mkdir()
    return prefix.resolve()


def packages_of(name: str) -> list[str]:
    return CONDA_FORGE.get(name) or DEBIAN[name]


def is_installed(name: str) -> bool:
    stamp = TOOLS / name / STAMP
    return stamp.exists() and set(packages_of(name)) <= set(stamp.read_text().split())


def can_install(name: str) -> bool:
    return name in CONDA_FORGE or shutil.which("apt-get") is not None


def install(name: str) -> None:
    """Any number of processes may ask at once. One installs, and the rest wait for it."""
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_installed(name):
            return
        print(f"Installing {name} into {TOOLS / name}", file=sys.stderr)
        prefix, packages = empty_prefix(name), packages_of(name)
        if name in DEBIAN:
            from_debian(packages, prefix)
        else:
            asyncio.run(from_conda_forge(packages, prefix))
        if name == "prometheus":
            relocate_alertmanager(prefix)
        (prefix / STAMP).write_text("\n".join(packages))


def main(names: list[str]) -> None:
    known = [*CONDA_FORGE, *DEBIAN]
    if unknown := set(names) - set(known):
        sys.exit(f"There is no tool called {min(unknown)}. Choose from: {', '.join(known)}.")
    for name in names or known:
        if can_install(name):
            install(name)
        else:
            print(f"No apt-get here: the tests will look for {name} on PATH.", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
