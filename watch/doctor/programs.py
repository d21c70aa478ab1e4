"""Whether git and the engines are there, and recent enough."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.engine import environment, process, programs
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import RunFailed
from tfwatch.watch.doctor.checks import Check, fault, ok

VERSION_TIMEOUT_SECONDS = 60


def check_engines(planned: Sequence[Options], config: Config, home: Home, mild: bool) -> Iterator[Check]:
    """Each program is run once, where its first workspace is, so that a version manager finds its file."""
    seen = set()
    for options in planned:
        is_here = isinstance(options, Workspace) and not options.git and options.path.is_dir()
        folder = options.path if isinstance(options, Workspace) and is_here else home.root
        try:
            env = environment.for_engine(environment.own_variables(options), config.credentials)
            needed = [programs.choose_program(options.engine, folder, env)]
        except RunFailed as failed:
            yield fault("engine", failed.failure.message, failed.failure.advice, mild=mild)
            continue
        if programs.is_terragrunt(needed[0]):
            needed.append(programs.engine_under_terragrunt(folder, env))
        for program in needed:
            if (program, env.get("PATH")) not in seen:
                seen.add((program, env.get("PATH")))
                yield check_program("engine", program, folder, env, home, mild=mild)


def check_program(
    name: str, program: str, cwd: Path, env: dict[str, str], home: Home, *, mild: bool
) -> Check:
    try:
        done = process.run(
            [program, "--version"], home=home, cwd=cwd, env=env, timeout=VERSION_TIMEOUT_SECONDS
        )
    except RunFailed as failed:
        return fault(name, failed.failure.message, failed.failure.advice, mild=mild)
    printed = done.stdout.decode(errors="replace")
    version = re.search(r"\b(Terraform|OpenTofu|terragrunt version|git version) (v?\d\S*|latest)", printed)
    if done.code or not version:
        remedy = f"Run `{program} --version` in {cwd} to see why."
        return fault(
            name, f"{program} does not say that it is a program that tfwatch knows", remedy, mild=mild
        )
    detail = f"{version[0]} at {shutil.which(program, path=env.get('PATH')) or program}"
    if Release.parse(printed).before(0, 12):
        return fault(name, detail, "Use 0.12 or later: older versions print no plan as JSON.", mild=mild)
    return ok(name, detail)
