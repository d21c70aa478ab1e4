"""What to tell a person about a diagnosis: its meaning in a sentence, and what to do."""

from tfwatch.diagnosis.model import REAL, Cause, Diagnosis, Hazard, Verdict

_HEADLINES = {
    Verdict.PHANTOM: "Phantom: applying will not settle this.",
    Verdict.SUSPECTED: "Suspected: applying may not settle this, but there is no proof.",
    Verdict.PENDING: "Pending: a real change, waiting to be applied.",
    Verdict.DRIFT: "Drift: changed outside Terraform.",
    None: "Hazard: nothing is planned for this resource, but it needs a look.",
}

_FIXES = {
    Cause.VOLATILE_VALUE: (
        "Fix: use a value that changes only when you mean it to, such as a commit id or filesha256()."
    ),
    Cause.EQUIVALENT_VALUE: (
        "Fix: write the value exactly as the API returns it; `terraform state show` prints that form."
    ),
    Cause.NOT_PERSISTED: (
        "Fix: set a value that the API keeps. If it never returns this one, add it to ignore_changes."
    ),
    Cause.DECAYING_VALUE: (
        "Fix: make the lifetime longer than the renewal window and the gap between applies. "
        "If the API counts the value down, add it to ignore_changes."
    ),
    Cause.CONTESTED: (
        "Fix: give the value one owner. Remove the other writer, or yield to it with ignore_changes."
    ),
    Cause.DEFERRED_READ: (
        "Fix: let the data source be read while planning. Remove depends_on from it and from its module, "
        "or pass the value in directly."
    ),
}

# ignore_changes acts only on an object that exists.
_FIXES_FOR_A_MISSING_OBJECT = {
    Cause.NOT_PERSISTED: "Fix: find out why the object does not last, or keep it where plans can see it.",
    Cause.DECAYING_VALUE: "Fix: make it outlast its renewal window and the gap between applies.",
    Cause.CONTESTED: "Fix: give the object one owner. Something else rewrites or deletes it.",
}

_HAZARDS = {
    Hazard.IGNORE_CHANGES_INEFFECTIVE: (
        "ignore_changes cannot stop a replacement that the provider or replace_triggered_by asks for. "
        "Remove the trigger, or go back to the versions that planned cleanly."
    ),
    Hazard.COVERT_REPLACEMENT: (
        "Review updates of this resource as replacements, and plan again after applying one: "
        "what uses it changes only in the next plan."
    ),
    Hazard.MISSING_CASCADE: (
        "Before applying, make this resource follow the replacement: stop ignoring the attribute, "
        "refer to a value that changes with the object, or add replace_triggered_by."
    ),
    Hazard.SENSITIVE_TRIGGER: (
        "The plan hides the value that forces this replacement. Check that you meant it to change."
    ),
}

_SETTLE = "To settle the question: apply, then {}. A real change will be gone, and a phantom will be proven."
_REPORT_IT = "give `--after-apply` to this workspace's next `scan` or `ingest`"
_RUN_AGAIN = "start another run on HCP Terraform at once"
_DESTRUCTIVE = ("replace", "delete")


def headline(diagnosis: Diagnosis) -> str:
    return _HEADLINES[diagnosis.verdict]


def advice(diagnosis: Diagnosis, *, on_hcp: bool = False) -> list[str]:
    lines = [*_remedies(diagnosis), *(_HAZARDS[hazard] for hazard in diagnosis.hazards)]
    if diagnosis.verdict is Verdict.SUSPECTED:
        settle = _SETTLE.format(_RUN_AGAIN if on_hcp else _REPORT_IT)
        lines.append(" ".join(filter(None, [settle, _cost_of_an_apply(diagnosis)])))
    return [line for line in lines if line]


def _cost_of_an_apply(diagnosis: Diagnosis) -> str | None:
    is_destroyed = diagnosis.action in _DESTRUCTIVE
    others = diagnosis.destroys - is_destroyed
    costs = [f"{diagnosis.action} this resource"] if is_destroyed else []
    if others > 0:
        costs.append(f"replace or delete {others:,} other {'resource' if others == 1 else 'resources'}")
    return f"Take care: that apply would {', and '.join(costs)}." if costs else None


def _remedies(diagnosis: Diagnosis) -> list[str | None]:
    issue = diagnosis.known_issue
    if issue is None:
        return [_remedy(diagnosis)]
    if diagnosis.verdict in REAL:
        return [_remedy(diagnosis), f"If it comes back, it may be a known issue, {issue.url}. {issue.cure}"]
    return [diagnosis.remedy, f"Known issue: {issue.url}. {issue.cure}"]


def _remedy(diagnosis: Diagnosis) -> str | None:
    if diagnosis.root and diagnosis.verdict in (Verdict.PHANTOM, Verdict.SUSPECTED):
        return f"This follows from {diagnosis.root}: deal with that one, and this goes with it."
    if diagnosis.cause is Cause.TAINTED:
        return "Apply to replace it. If it keeps coming back, look for a provisioner or a create that fails."
    if diagnosis.root:
        return f"This follows from {diagnosis.root}. Review the change and apply it."
    if diagnosis.verdict is Verdict.PENDING:
        return "Review the change and apply it, or revert what caused it."
    if diagnosis.cause is Cause.EXTERNAL_CHANGE:
        return "Apply to put it back, or change the configuration to keep it as it is now."
    if diagnosis.remedy:
        return diagnosis.remedy
    fixes = _FIXES | _FIXES_FOR_A_MISSING_OBJECT if diagnosis.action == "create" else _FIXES
    return fixes.get(diagnosis.cause) if diagnosis.cause else None
