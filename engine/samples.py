"""The one place where tfwatch applies anything: the demo's own samples, in the demo's own home."""

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.workspaces import Workspace
from tfwatch.engine import environment, process
from tfwatch.engine.programs import choose_program


def apply_sample(workspace: Workspace, home: Home) -> None:
    directory = workspace.path
    if not directory.is_relative_to(home.root.resolve()):
        raise ValueError(f"{directory} is not one of the demo's samples")
    env = environment.for_engine({}, frozenset())
    program = choose_program(workspace.engine, directory, env)
    for command in (["init"], ["apply", "-auto-approve"]):
        args = [program, *command, "-input=false", "-no-color"]
        finished = process.run(args, home=home, cwd=directory, env=env, timeout=120)
        if finished.code:
            raise UserError(
                f"{program} could not build the samples, which need Terraform 1.4 or later, or OpenTofu:\n"
                + finished.stderr.strip()
            )
