"""Read what `terraform show -json` prints for a plan, and name anything else for what it is."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from tfwatch.config.errors import UserError
from tfwatch.plans.addresses import without_keys
from tfwatch.plans.configuration import Configuration
from tfwatch.plans.coverage import why_partial
from tfwatch.plans.limits import (
    MAX_CHANGES,
    MAX_VALUES,
    Counted,
    PlanTooLargeError,
    counting_entries,
    exceeds,
)
from tfwatch.plans.model import Body, Change, Plan, StateResource
from tfwatch.plans.values import MAX_DEPTH, NULL, Value, decode

_RECIPE = "`terraform plan -out=tfplan && terraform show -json tfplan > plan.json`"
_MODES = ("managed", "data")  # OpenTofu lists ephemeral resources too, which every run opens anew.
_WRAPPER_LINE = re.compile(rb"^(?:\[command\]|::debug::|::set-output )", re.MULTILINE)
_STREAM = re.compile(rb'\s*\{\s*"@level"')
_PLAN_TEXT = re.compile(
    rb"will perform the following|No changes\.|Plan: |Refreshing state|Changes to Outputs"
)


class _StateModule(Counted, frozen=True):
    address: str = ""
    resources: tuple[StateResource, ...] = ()
    child_modules: tuple["_StateModule", ...] = ()


class _Holder(Counted, frozen=True):
    value: Raw = NULL
    default: Raw = NULL
    sensitive: bool = False


class _Values(Struct):
    root_module: _StateModule | None = None
    outputs: dict[str, _Holder] = {}


class _State(Struct):
    values: _Values | None = None


class _RootModule(Struct):
    variables: dict[str, _Holder] = {}


class _Configuration(Struct):
    root_module: _RootModule | None = None


class _Invocation(Counted, frozen=True):
    address: str = "an action"


class _Checked(Struct):
    to_display: str = "a block"


class _Check(Counted, frozen=True):
    address: _Checked = msgspec.field(default_factory=_Checked)
    status: str = ""


class _Document(Struct):
    format_version: str | None = None
    terraform_version: str | None = None
    timestamp: datetime | None = None
    errored: bool = False
    complete: bool = True
    applyable: bool | None = None
    variables: dict[str, _Holder] | None = None
    planned_values: Raw = NULL
    resource_changes: tuple[Change, ...] | None = None
    resource_drift: tuple[Change, ...] | None = None
    output_changes: dict[str, Body] | None = None
    action_invocations: tuple[_Invocation, ...] | None = None
    checks: tuple[_Check, ...] | None = None
    prior_state: _State | None = None
    configuration: Raw = NULL
    # These mark files that are not plans.
    lineage: Raw = NULL
    encrypted_data: Raw = NULL
    remote_plan_format: Raw = NULL


def read_plan(data: bytes, name: str) -> Plan:
    """`name` is what error messages call the input. They never quote it, since it holds secrets."""
    try:
        if (encoding := json.detect_encoding(data)) != "utf-8":
            data = data.decode(encoding).encode()
        if exceeds(data, MAX_VALUES):
            raise PlanTooLargeError(MAX_VALUES, "JSON values")
        with counting_entries():
            document = msgspec.json.decode(data, type=_Document)
            configuration = msgspec.json.decode(document.configuration, type=_Configuration | None)
    except RecursionError:
        raise _refusal(name, f"nests more than {MAX_DEPTH} levels deep, which no plan should") from None
    except ValueError as error:
        raise _refusal(name, _what_failed(data, error)) from None
    if document.remote_plan_format != NULL:
        raise UserError(
            f"{name} is a bookmark to a run on HCP Terraform, not a plan. To record that workspace's runs, "
            "add an `hcp` entry to tfwatch.yaml. To read only this one, pass what `terraform show -json` "
            "prints for it, which takes admin rights on the workspace."
        )
    if problem := _what_else(document):
        raise _refusal(name, problem)
    return _plan(document, (configuration and configuration.root_module) or _RootModule())


def _refusal(name: str, problem: str) -> UserError:
    return UserError(f"{name} {problem}. Make the plan's JSON with {_RECIPE}.")


def _what_failed(data: bytes, error: ValueError) -> str:
    if not data.strip():
        return "is empty"
    if _WRAPPER_LINE.search(data):
        return (
            "has lines from the wrapper that setup-terraform and setup-opentofu put around the engine. "
            "Turn that off, with `terraform_wrapper: false` or `tofu_wrapper: false`"
        )
    if _STREAM.match(data):
        return "is the log that `plan -json` prints, not the plan"
    if data.startswith(b"PK\x03\x04"):
        return "is a saved plan file, not its JSON"
    if not data.lstrip().startswith((b"{", b"[")):
        return "is a plan as text for people to read" if _PLAN_TEXT.search(data) else "is not JSON"
    if version := re.match(rb'\s*\{\s*"format_version":\s*"([2-9]|\d\d)\.', data):
        return _too_new(version[1].decode())
    if isinstance(error, msgspec.ValidationError):
        return "is JSON, but not in the shape of a plan"
    return "is JSON that was cut off" if "truncated" in str(error) else "is malformed JSON"


def _what_else(document: _Document) -> str | None:
    if document.encrypted_data != NULL:
        return "is encrypted by OpenTofu, and only the engine can read it"
    if document.lineage != NULL:
        return "is a state file, not a plan"
    if not (version := re.fullmatch(r"(\d{1,4})\.\d+", document.format_version or "")):
        return "is JSON, but not a plan"
    if int(version[1]) > 1:
        return _too_new(version[1])
    if document.planned_values == NULL and document.resource_changes is None and not document.errored:
        return "is a state, which is what `show -json` prints when given no plan file"
    return None


def _too_new(major: str) -> str:
    return f"has plan format {major}, and this tfwatch reads 0 and 1: upgrade it, or use an older engine"


def _plan(document: _Document, root: _RootModule) -> Plan:
    prior = (document.prior_state and document.prior_state.values) or _Values()
    declared = root.variables
    variables = {name: decode(holder.value) for name, holder in (document.variables or {}).items()}
    sensitive: list[Value] = [variables.get(name) for name, holder in declared.items() if holder.sensitive]
    sensitive += [decode(output.value) for output in prior.outputs.values() if output.sensitive]
    plan = Plan(
        engine_version=document.terraform_version,
        timestamp=_plausible(document.timestamp),
        errored=document.errored,
        # A refresh that finds every object gone leaves no prior state, yet there was one.
        has_state=document.prior_state is not None or bool(document.resource_drift),
        tofu_files=_reads_tofu_files(document),
        outputs_change=_outputs_change(document),
        outputs=document.output_changes or {},
        variables=variables,
        defaults={name: decode(holder.default) for name, holder in declared.items()},
        configuration=Configuration(document.configuration),
        configuration_digest=hashlib.sha256(document.configuration).hexdigest(),
        sensitive_inputs=tuple(sensitive),
        resources=_changes(document.resource_changes or ()),
        drift=_changes(document.resource_drift or ()),
        state=_by_address(prior.root_module),
        invocations=_blocks(invocation.address for invocation in document.action_invocations or ()),
        failed_checks=_blocks(
            check.address.to_display for check in document.checks or () if check.status in ("fail", "error")
        ),
    )
    if len(plan.changes) > MAX_CHANGES:
        raise PlanTooLargeError(MAX_CHANGES, "changes")
    for change in plan.changes:
        _ = change.before, change.after  # Refuse malformed values now, before anything is recorded.
    names = (f"{change.address}{change.deposed}{change.action}" for change in plan.changes)
    if any("\0" in name for name in (plan.engine_version or "", *names, *plan.warnings)):
        raise UserError(f"The plan has a NUL in a name, which no engine writes. Make it with {_RECIPE}.")
    return plan.marked(why_partial(plan, says_complete=document.complete))


def _blocks(addresses: Iterable[str]) -> tuple[str, ...]:
    """Without instance keys, which are values."""
    return tuple(sorted(set(map(without_keys, addresses))))


def _reads_tofu_files(document: _Document) -> bool:
    """No plan names its engine. In 1.8 OpenTofu began to read them, and Terraform to say `applyable`."""
    return document.applyable is None and not re.match(r"0\.|1\.[0-7]\.", document.terraform_version or "")


def _plausible(time: datetime | None) -> datetime | None:
    """Go writes an unset time as the year 1."""
    return time if time and time.tzinfo and 2000 < time.year < 9999 else None


def _changes(listed: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(change for change in listed if change.mode in _MODES)


def _outputs_change(document: _Document) -> bool:
    # 0.12 and 0.13 call every output new, and do not count outputs as changes themselves.
    if (document.terraform_version or "").startswith(("0.12.", "0.13.")):
        return False
    return any(body.actions != ("no-op",) for body in (document.output_changes or {}).values())


def _by_address(root: _StateModule | None) -> dict[str, StateResource]:
    state = {}
    modules = [root] if root else []
    while modules:
        module = modules.pop()
        modules += module.child_modules
        for resource in module.resources:
            if resource.mode in _MODES and not resource.deposed_key:
                address = _full_address(module, resource)
                state[address] = (
                    resource if address == resource.address else replace(resource, address=address)
                )
    return state


def _full_address(module: _StateModule, resource: StateResource) -> str:
    """0.12 leaves the module and the index out of the addresses in a state."""
    address = resource.address
    if module.address and not address.startswith("module."):
        address = f"{module.address}.{address}"
    if resource.index is not None and not address.endswith("]"):
        address += f"[{json.dumps(resource.index, ensure_ascii=False)}]"
    return address
