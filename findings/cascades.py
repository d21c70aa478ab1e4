"""Root and cascade: which findings follow from which, for the terminal, the pages, metrics and alerts."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar


class Linked(Protocol):
    """A finding, or any view of one."""

    @property
    def address(self) -> str: ...

    @property
    def deposed(self) -> str | None: ...

    @property
    def root(self) -> str | None: ...


F = TypeVar("F", bound=Linked)


class Family(NamedTuple, Generic[F]):
    root: F
    cascade: list[F]


def families(findings: Sequence[F], workspace: Callable[[F], Hashable] = lambda _: None) -> list[Family[F]]:
    """Cascades under their root, all in the order given. Pass `workspace` if they are from several.

    A root follows nothing and is not deposed. A finding whose root is not among these stands by itself.
    """
    roots = {(workspace(f), f.address): Family(f, []) for f in findings if not f.root and not f.deposed}
    folded: list[Family[F]] = []
    for finding in findings:
        if finding.root and (family := roots.get((workspace(finding), finding.root))):
            family.cascade.append(finding)
        elif finding.root or finding.deposed:
            folded.append(Family(finding, []))
        else:
            folded.append(roots[workspace(finding), finding.address])
    return folded


def family_of(finding: F, findings: Sequence[F]) -> Family[F]:
    """The one that it is the root of, or else follows in, among its workspace's `findings`."""
    found = (family for family in families(findings) if finding in (family.root, *family.cascade))
    return next(found, Family(finding, []))
