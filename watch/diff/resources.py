"""A plan as two lists: what was changed outside Terraform, and what an apply would do."""

from collections.abc import Callable

from tfwatch.diagnosis.comparison import Likeness, likeness, same
from tfwatch.diagnosis.masking import Mask
from tfwatch.plans.model import Change, Plan
from tfwatch.plans.values import Value, child, decode
from tfwatch.watch.diff.comparing import Comparer
from tfwatch.watch.diff.secrecy import Secrecy
from tfwatch.watch.diff.views import ResourceDiff, ValueDiff

NO_MARKS = (
    "This engine does not say what is sensitive, what forces a replacement, or what has drifted. "
    "Values are masked by their names and looks alone."
)


class PlanDiff:
    def __init__(self, plan: Plan, mask: Mask, is_wanted: Callable[[str], bool]) -> None:
        self._plan, self._mask, self._is_wanted = plan, mask, is_wanted
        self._secrecy = Secrecy(plan)
        self._planned = {(each.address, each.deposed): each for each in plan.resources}
        self._drifted = {(each.address, each.deposed): each for each in plan.drift if each.mode == "managed"}

    def drift(self) -> list[ResourceDiff]:
        real = (each for each in self._drifted.values() if not same(each.before, each.after))
        return [self._resource(each, is_drift=True) for each in real if self._is_wanted(each.address)]

    def changes(self) -> list[ResourceDiff]:
        acting = (
            each for each in self._plan.resources if each.action != "no-op" or each.moved or each.imported
        )
        return [self._resource(each, is_drift=False) for each in acting if self._is_wanted(each.address)]

    def warnings(self) -> list[str]:
        outputs = ["Outputs would change. Their values are not shown."] if self._plan.outputs_change else []
        return outputs if self._secrecy.has_marks else [NO_MARKS, *outputs]

    def _resource(self, change: Change, *, is_drift: bool) -> ResourceDiff:
        whole = Comparer(change, self._secrecy, is_drift=is_drift).compare(self._masks(change))
        drift = None if is_drift else self._drifted.get((change.address, change.deposed))
        attributes = [
            each.model_copy(update={"undoes_drift": True}) if drift and _undoes(each, change, drift) else each
            for each in whole.members
        ]
        known = [each for each in attributes if each.action != "none" and not each.unknown]
        is_remade = drift is not None and drift.action == "delete" and change.action == "create"
        return ResourceDiff(
            address=self._mask(change.address),
            deposed=change.deposed,
            previous_address=self._mask(change.previous_address or "") if change.moved else None,
            action=change.action,
            reason=change.action_reason,
            imported=change.imported,
            undoes_drift=is_remade or (bool(known) and all(each.undoes_drift for each in known)),
            attributes=attributes,
            unchanged=whole.unchanged,
        )

    def _masks(self, change: Change) -> list[Value]:
        """Drift may lack the marks that the plan and the state have for the same attribute."""
        key = change.address, change.deposed
        accounts = filter(None, (self._planned.get(key), self._drifted.get(key)))
        stored = self._plan.state.get(change.address)
        in_state = decode(stored.sensitive_values) if stored else None
        return [in_state, *(mask for each in accounts for mask in each.masks)]


def _undoes(attribute: ValueDiff, change: Change, drift: Change) -> bool:
    """Whether the code asks for just what the state held before the drift."""
    name = attribute.key or ""
    held, found, asked = (child(side, name) for side in (drift.before, drift.after, change.after))
    is_restored = same(held, asked) or likeness(held, asked) is Likeness.JSON_LAYOUT
    return attribute.action != "none" and not attribute.unknown and is_restored and not same(held, found)
