from tests.support.stacks import write
from tfwatch.engine.terragrunt.includes import Invocation, with_unit
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import read_directory

APP = "live/prod/app"
UNIT, ROOT, MODULE = f"{APP}/terragrunt.hcl", "live/root.hcl", "modules/app/main.tf"
INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'
SOURCE = 'terraform {\n  source = "../../../modules//app"\n}\n'


def snapshot(top, files, env=None, var_files=(), *, supplied=False):
    """As a run would make it, had Terragrunt worked in the module's own folder."""
    module = write(top, {MODULE: ""} | files) / "modules/app"
    invocation = None if supplied else Invocation(module, env or {}, var_files)
    return with_unit(Capture(Plan(), read_directory(module)), top / APP, invocation).snapshot
