"""Mask a check's addresses, and still know its findings in a history that has another key."""

from dataclasses import replace

from tfwatch.diagnosis.lookahead import Outlook
from tfwatch.diagnosis.masking import Mask, lookalikes
from tfwatch.watch.check.baselines import Baseline


def masked(found: Outlook, baseline: Baseline, mask: Mask) -> tuple[Outlook, Baseline]:
    findings = {
        key._replace(address=mask(key.address)): mask.within(diagnosis)
        for key, diagnosis in found.findings.items()
    }
    # A pipeline seldom has the daemon's key. An address that is still in clear needs no guess.
    rekeyed = lookalikes((key.address for key in baseline.findings), (key.address for key in findings))
    known = {
        key._replace(address=rekeyed.get(key.address) or mask(key.address)): finding
        for key, finding in baseline.findings.items()
    }
    groups = {key._replace(address=mask(key.address)): group for key, group in found.groups.items()}
    return Outlook(findings, tuple(map(mask, found.warnings)), groups), replace(baseline, findings=known)
