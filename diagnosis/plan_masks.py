"""Between a plan's addresses and the stored ones, which are masked.

A plan is diagnosed as the engine wrote it, so tracing, history and trial plans know nothing of masks. What is
remembered is spelt as in the plan on its way in, and all that the diagnosis says is masked on its way out.
"""

from dataclasses import replace
from functools import cached_property

from msgspec import structs

from tfwatch.diagnosis.diagnose import Memory, Report
from tfwatch.diagnosis.masking import Mask, holds_a_password, in_json, lookalikes
from tfwatch.diagnosis.memory import FindingMemory, load
from tfwatch.diagnosis.model import Key, Outcome
from tfwatch.plans.addresses import replace_keys, string_keys
from tfwatch.plans.model import Plan


class PlanMasks:
    def __init__(self, plan: Plan, stored: Memory, mask: Mask) -> None:
        self._stored, self._mask = stored, mask
        moved_from = (change.previous_address or "" for change in plan.resources)
        planned = {*(change.address for change in plan.resources), *moved_from, *plan.state}
        self._clear = {mask(address): address for address in planned if holds_a_password(address)}

    @property
    def memory(self) -> Memory:
        if not self._clear:
            return self._stored
        remembered = self._stored.findings
        findings = {key: in_json(remembered[was], self._unmasked) for key, was in self._stored_as.items()}
        return replace(self._stored, findings=findings)

    def in_plan(self, stored: Key) -> Key:
        address = self._rekeyed.get(stored.address, stored.address)
        return stored._replace(address=self._clear.get(address, stored.address))

    def masked(self, report: Report) -> Report:
        if not self._clear:
            return report
        findings = {
            key._replace(address=self._mask(key.address)): self._masked_outcome(outcome)
            for key, outcome in report.findings.items()
        }
        return replace(report, findings=findings, warnings=tuple(map(self._mask, report.warnings)))

    def _masked_outcome(self, outcome: Outcome) -> Outcome:
        return structs.replace(
            outcome,
            diagnosis=self._mask.within(outcome.diagnosis),
            memory=in_json(outcome.memory, self._mask),
            was=outcome.was and self._stored_as[outcome.was],
        )

    def _unmasked(self, text: str) -> str:
        return replace_keys(text, lambda key: self._clear_keys.get(key, key))

    @cached_property
    def _clear_keys(self) -> dict[str, str]:
        return {
            masked: clear
            for addresses in self._clear.items()
            for masked, clear in zip(*map(string_keys, addresses), strict=True)
        }

    @cached_property
    def _stored_as(self) -> dict[Key, Key]:
        return {self.in_plan(key): key for key in self._stored.findings}

    @cached_property
    def _rekeyed(self) -> dict[str, str]:
        """After a lost key, a finding takes its new address as it would after a move."""
        if not self._clear:
            return {}
        key_id = self._mask.fingerprinter().key_id
        remembered = self._stored.findings.items()
        old = (key.address for key, memory in remembered if load(memory, FindingMemory).key_id != key_id)
        return lookalikes(old, self._clear)
