"""Find an edit that ends a phantom at its cause, and alters nothing else."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from tfwatch.diagnosis.blame import Blamed, changes_at
from tfwatch.diagnosis.judgement import JudgedValue
from tfwatch.diagnosis.known_issues.catalog import KnownIssue, Recipe
from tfwatch.diagnosis.model import Key, Verdict
from tfwatch.diagnosis.preview import Preview, may_be_silenced
from tfwatch.diagnosis.reported import known_issue, matching_issue
from tfwatch.engine.runner import Refused
from tfwatch.plans.nodes import spliced
from tfwatch.plans.patches import always_quoted
from tfwatch.plans.source import ResourceBlock
from tfwatch.watch.fix.harm import Arguments, harm_of_a_cure, harm_to_terragrunt
from tfwatch.watch.fix.patch import Harm, NoPatchError, Patch
from tfwatch.watch.fix.recipes import argument_edits
from tfwatch.watch.fix.report import shared_block
from tfwatch.watch.fix.rewrites import Rewrites, Way, may_mean_otherwise, together
from tfwatch.watch.fix.scratch import ScratchCopy, Tell
from tfwatch.watch.fix.units import rewritten_names

_COPY = Recipe(copy=True)
_MAY_BE_REAL = (
    "is only suspected, and its two forms may mean different things, as 1.10 and 1.1 do. "
    "Apply it and scan with --after-apply, or pass --ignore if you know that it is a phantom"
)


class NoCureError(NoPatchError):
    """There is a cure, and it cannot be offered."""


class _Remedy(NamedTuple):
    """For one value."""

    value: Blamed
    recipe: Recipe
    issue: KnownIssue | None
    ways: list[Way]

    @property
    def sentence(self) -> str:
        return (
            f"Write {self.value.path[0]} as the API returns it." if self.recipe.copy else self.recipe.sentence
        )


class CureSearch:
    def __init__(self, copy: ScratchCopy, key: Key, resource: ResourceBlock) -> None:
        self._copy, self._key, self._resource = copy, key, resource
        self._before = copy.before
        self._rewrites = Rewrites(copy, copy.before.changes[key], resource.block)

    def run(self, tell: Tell) -> Patch | None:
        """None if no cure is known."""
        answers = self._before.judgements[self._key].answers
        if any(why.verdict is Verdict.SUSPECTED and may_mean_otherwise(case.value) for case, why in answers):
            raise NoPatchError(self._key.address, _MAY_BE_REAL)
        known = [each for each in map(self._remedy, answers) if each]
        remedies = [each for each in known if each.ways]
        if not remedies:
            if known:
                raise self._refusal(self._why_no_way(known[0]))
            return None
        refusals = []
        for way in together([each.ways for each in remedies]):
            try:
                return self._attempt(remedies, way, tell)
            except NoCureError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _remedy(self, judged: JudgedValue) -> _Remedy | None:
        case, reason = judged
        if not may_be_silenced(reason.verdict, reason.cause, drifted=judged.drifted):
            return None
        issue = known_issue(case, reason)
        recipes = [issue.patch] if issue and issue.patch else []
        recipes += [_COPY] if reason.sign and reason.sign.cured_by_copying else []
        found = [_Remedy(case.value, recipe, issue, self._ways(case.value, recipe)) for recipe in recipes]
        return next((each for each in found if each.ways), found[-1] if found else None)

    def _ways(self, value: Blamed, recipe: Recipe) -> list[Way]:
        if recipe.copy:
            return [] if self._before.holds_a_secret(self._key, value) else self._rewrites.copying(value)
        if recipe.refer:
            return self._rewrites.referring(value, recipe.refer)
        return argument_edits(self._copy, self._resource, recipe)

    def _why_no_way(self, remedy: _Remedy) -> str:
        if not remedy.recipe.copy:
            return "has a known cure, but not for the way or the place in which it is written"
        name = remedy.value.path[0]
        if self._before.holds_a_secret(self._key, remedy.value):
            return f"may have a secret in {name}, and a secret is never copied from the state"
        return f"gets {name} from no literal that a patch can safely rewrite"

    def _attempt(self, remedies: Sequence[_Remedy], way: Way, tell: Tell) -> Patch:
        edits = tuple(
            self._copy.edit(path, partial(spliced, splices=[each for each in way if each.file == path]))
            for path in sorted({each.file for each in way})
        )
        if any(self._before.names_a_secret(line) for edit in edits for line in always_quoted(*edit)):
            raise self._refusal("has a cure, but its diff would have to quote a line that may hold a secret")
        rewritten = frozenset(rewritten_names(way, {edit.path: edit.old for edit in edits}))
        if found := harm_to_terragrunt(rewritten, self._copy):
            raise self._refusal(f"has a cure, but that {found}")
        tell(f"Trying a cure in {', '.join(edit.path for edit in edits)}.")
        try:
            after = self._copy.plan_with(edits)
        except Refused:
            raise self._refusal("has a cure, but the engine does not accept it") from None
        if not self._is_cured(remedies, after):
            raise self._refusal("is still planned with its cure applied")
        harm = self._harm(remedies, way)
        if found := harm(self._copy, after):
            raise self._refusal(f"has a cure, but that {found}")
        return Patch(
            edits=edits,
            summary=" ".join(dict.fromkeys(each.sentence for each in remedies)),
            before=self._before,
            after=after,
            harm=harm,
            rewritten=rewritten,
            needs_apply=self._key in after.changes and any(each.recipe.needs_apply for each in remedies),
            warnings=tuple(self._warnings([each.recipe for each in remedies])),
        )

    def _harm(self, remedies: Sequence[_Remedy], way: Way) -> Harm:
        applied = [each for each in remedies if each.recipe.needs_apply]
        expected = {name for each in applied for name in (*each.value.path[:1], *each.recipe.arguments)}
        # An argument belongs to its block, while a value may have other users.
        of_values = {splice for each in remedies if not each.recipe.arguments for splice in chain(*each.ways)}
        return partial(harm_of_a_cure, Arguments(self._resource.block.labels, expected), of_values & set(way))

    def _warnings(self, recipes: Sequence[Recipe]) -> Iterator[str]:
        if self._before.judgements[self._key].verdict is not Verdict.PHANTOM:
            yield "This phantom is only suspected. If the change is real, the patch undoes it."
        if any(recipe.arguments and not recipe.on_module for recipe in recipes):
            yield from shared_block(self._before, self._key, self._resource)

    def _is_cured(self, remedies: Sequence[_Remedy], after: Preview) -> bool:
        """What is left must have a reason of its own, or else no longer be the known issue."""
        if (left := after.changes.get(self._key)) is None:
            return True
        cases = [case for case, _ in after.judgements[self._key].answers]
        if any(changes_at(left, each.value.path) for each in remedies if not each.recipe.needs_apply):
            return False
        if issues := [each.issue for each in remedies if each.recipe.needs_apply]:
            return not any(matching_issue(case) in issues for case in cases)
        return any(case.value.path and not (case.value.computed and case.value.unknown) for case in cases)

    def _refusal(self, reason: str) -> NoCureError:
        return NoCureError(self._key.address, reason)
