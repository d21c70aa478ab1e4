"""What git history adds to a first scan with 100 findings, in a monorepo with a long past.

One commit in ten edits the watched root module. It changes one of the 400 resources of a single file, or
one entry of a map that all 100 findings read. Most of their own values date from the first commit,
so every revision that the limits allow is read.
"""

import os
import random
import subprocess

from benchmarks.measure import bar
from tests.plans.support import entry, plan
from tfwatch.config.home import Home
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import read_directory
from tfwatch.watch.history.reader import read_history

ROOT = "stacks/prod"
FINDINGS, RESOURCES = 100, 400
EDITED = 10  # Findings whose value a recent commit changes.


def resources(sizes):
    return "".join(
        f'resource "thing" "r{n}" {{\n  name  = "r{n}"\n  size  = {size}\n'
        f'  image = local.images["r{n % FINDINGS}"]\n'
        f'  tags  = merge(local.tags, {{ Name = "r{n}" }})\n}}\n\n'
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
    return sizes


def cpu():
    """Of this process and of those that it has started."""
    return sum(os.times()[:4])


def measure(folder, count):
    sizes = build(folder / str(count), count)
    changes = [
        entry(
            f"thing.r{n}",
            "update" if n < FINDINGS else "no-op",
            {"size": size, "image": "v0"},
            {"image": "v1"},
        )
        for n, size in enumerate(sizes)
    ]
    root = folder / str(count) / ROOT
    capture = Capture(plan(*changes), read_directory(root))
    wanted = {Key(f"thing.r{n}"): [("image",)] for n in range(FINDINGS)}
    began = cpu()
    found = read_history(capture, root, wanted, Home(folder / "home"))
    spent = cpu() - began
    edits = [found[key]["image",].edit for key in wanted]
    assert [edit.subject for edit in edits[:EDITED]] == [f"Upgrade r{n}" for n in range(EDITED)]
    print(f"  {count:,} commits: CPU {spent:.2f} s, {sum(map(bool, edits))} of {FINDINGS} commits named")
    return spent


def run(cli):
    few, many, most = (measure(cli.folder, count) for count in (2_000, 20_000, 200_000))
    bar("CPU seconds at 20,000 commits", many, 5)
    bar("20,000 commits against 2,000", many / few, 2)
    bar("200,000 commits against 20,000", most / many, 2)
