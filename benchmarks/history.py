"""What git history adds to a first scan with 100 findings, in a monorepo with a long past.

One commit in ten edits the watched root module. It changes one of the 400 resources of a single file, or
one entry of a map that all 100 findings read. Most of their own values date from the first commit,
so every revision that the limits allow is read.
"""

import json
import random
import shutil
import subprocess

from benchmarks.measure import bar, interleaved
from tests.support.cli import TFWATCH
from tests.support.stacks import Stack

ROOT = "stacks/prod"
FINDINGS, RESOURCES = 100, 400
EDITED = 10  # Findings whose value a recent commit changes.


def resources(sizes):
    return "".join(
        f'resource "terraform_data" "r{n}" {{\n'
        f'  triggers_replace = local.images["r{n % FINDINGS}"]\n'
        f'  input = {{\n    size = {size}\n    tags = merge(local.tags, {{ Name = "r{n}" }})\n  }}\n}}\n\n'
        for n, size in enumerate(sizes)
    )


def shared(images, release):
    entries = "".join(f'    r{n} = "{image}"\n' for n, image in enumerate(images))
    return (
        f'locals {{\n  tags = {{ team = "a" }}\n  images = {{\n    release = {release}\n{entries}  }}\n}}\n'
    )


def commits(count, sizes, images):
    """Each commit's subject and files. Only the last 2,000 edit the large file, to keep this quick."""
    rng = random.Random(0)
    yield "Start", {f"{ROOT}/main.tf": resources(sizes), f"{ROOT}/locals.tf": shared(images, 0)}
    for number in range(1, count):
        if number % 10:
            yield "Elsewhere", {f"stacks/s{rng.randrange(40)}/f{rng.randrange(10)}.tf": f"# {number}\n"}
        elif number % 20 and number > count - 2_000:
            sizes[rng.randrange(RESOURCES)] = number
            yield "Resize", {f"{ROOT}/main.tf": resources(sizes)}
        elif number % 100 == 0 and (finding := (count - number) // 100 - 1) < EDITED:
            images[finding] = "v2"
            yield f"Upgrade r{finding}", {f"{ROOT}/locals.tf": shared(images, number)}
        else:
            yield "Release", {f"{ROOT}/locals.tf": shared(images, number)}


def build(folder, count):
    sizes, images = [0] * RESOURCES, ["v1"] * FINDINGS
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE, text=True
    ) as git:
        for number, (subject, files) in enumerate(commits(count, sizes, images)):
            git.stdin.write(
                f"commit refs/heads/main\ncommitter A <a@example.com> {1_500_000_000 + number} +0000\n"
            )
            git.stdin.write(f"data {len(subject)}\n{subject}\n")
            for path, text in files.items():
                git.stdin.write(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=folder, check=True)


def apply(root):
    """As if the findings' values had been applied at some earlier version."""
    Stack(root).apply("-parallelism=50")
    file = root / "terraform.tfstate"
    state = json.loads(file.read_text())
    for resource in state["resources"]:
        if int(resource["name"].removeprefix("r")) < FINDINGS:
            resource["instances"][0]["attributes"]["triggers_replace"]["value"] = "v0"
    file.write_text(json.dumps(state))


def added_by_history(cli, count):
    """CPU seconds, against a first scan of the same folder outside any repository."""
    print(f" {count:,} commits")
    build(cli.folder / f"{count}-git", count)
    root, copy = cli.folder / f"{count}-git" / ROOT, cli.folder / f"{count}-plain"
    apply(root)
    shutil.copytree(root, copy)

    def first_scan(folder):
        return lambda number: [TFWATCH, "--home", f"home-{count}-{folder.name}-{number}", "scan", folder]

    with_git, without = interleaved(
        cli, {"in git": first_scan(root), "outside": first_scan(copy)}, 3
    ).values()
    findings = cli.json(*first_scan(root)(0)[1:3], "status")["findings"]
    subjects = {each["address"]: each["commit"]["subject"] for each in findings if each["commit"]}
    assert len(findings) == FINDINGS
    assert all(subjects[f"terraform_data.r{n}"] == f"Upgrade r{n}" for n in range(EDITED))
    print(f"  {len(subjects)} of {FINDINGS} commits named")
    return with_git.cpu - without.cpu


def run(cli):
    few, many, most = (added_by_history(cli, count) for count in (2_000, 20_000, 200_000))
    bar("CPU seconds that history adds at 20,000 commits", many, 5)
    bar("20,000 commits against 2,000", many / few, 2)
    bar("200,000 commits against 20,000", most / many, 2)
