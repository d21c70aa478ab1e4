"""What `doctor` says of one thing, and of them all."""

from collections.abc import Sequence
from typing import Literal

from tfwatch.watch.views import Answer, View

Health = Literal["ok", "warning", "fault"]


class Check(View):
    name: str
    status: Health
    detail: str
    remedy: str | None = None


class Checkup(Answer):
    ok: bool
    checks: list[Check]

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Checkup":
        return cls(ok=all(check.status != "fault" for check in checks), checks=list(checks))


def ok(name: str, detail: str) -> Check:
    return Check(name=name, status="ok", detail=detail)


def fault(name: str, detail: str, remedy: str, *, mild: bool = False) -> Check:
    return Check(name=name, status="warning" if mild else "fault", detail=detail, remedy=remedy)
