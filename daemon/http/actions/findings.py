"""Silence, unsilence, and reset a proof."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from tfwatch.config.durations import brief, parse_duration
from tfwatch.config.errors import UserError
from tfwatch.config.patterns import is_glob
from tfwatch.daemon.http.actions.acting import Actor, Posting
from tfwatch.daemon.http.actions.shown import digest
from tfwatch.daemon.http.pages.routing import PageRoute
from tfwatch.watch.activity import ActivityKind
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.requests import MAX_REASON_LENGTH, SilenceRequest, Storable
from tfwatch.watch.reset import reset
from tfwatch.watch.silences import ANY, add_silence, list_silences, remove_silence
from tfwatch.watch.views import SilenceView

CHANGED = "The plan for this resource has changed since that page was loaded. Look at it again first."

Reason = Annotated[str, Form(max_length=MAX_REASON_LENGTH), Storable]
Field = Annotated[str, Form(max_length=100), Storable]
router = APIRouter(route_class=PageRoute)


@router.post("/silence")
def silence(
    actor: Posting,
    duration: Field,
    reason: Reason = "",
    group: Field = "",
    finding: Annotated[int, Form()] = 0,
    shown: Field = "",
) -> Response:
    """A group, or else a finding. `shown` is its digest as the page had it."""
    try:
        length = parse_duration(duration)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    address = workspace = None
    if not group:
        found = actor.open_finding(finding)
        if shown != digest(found):  # Or a click on an old page could mute a change that nobody has seen.
            raise UserError(CHANGED)
        address, workspace = found.finding.address, found.finding.workspace
    request = SilenceRequest(
        resource=address,
        group=group or None,
        workspace=workspace,
        seconds=int(length.total_seconds()),
        reason=reason.strip(),
        author=actor.name,
    )
    if _repeats(actor, request):
        return actor.go_back()
    answer = add_silence(actor.watcher, request)
    added, why = answer.silences[0], f": {request.reason}" if request.reason else ""
    summary = f"silenced {_subject(added)} for {brief(length)}{why}"
    return actor.go_back(
        actor.record(ActivityKind.SILENCE, summary, workspace, group=added.group, warnings=answer.warnings)
    )


@router.post("/unsilence")
def unsilence(actor: Posting, silence: Annotated[int, Form()]) -> Response:
    try:
        (ended,) = remove_silence(actor.watcher, silence).silences
    except NotFoundError:  # It has ended already, as the page will show.
        return actor.go_back()
    summary = f"unsilenced {_subject(ended)}"
    return actor.go_back(actor.record(ActivityKind.UNSILENCE, summary, ended.workspace, group=ended.group))


@router.post("/reset")
def reset_proof(actor: Posting, finding: Annotated[int, Form()]) -> Response:
    found = actor.open_finding(finding).finding
    if not reset(actor.watcher, found.address, found.workspace).reset:
        return actor.go_back()
    summary = f"reset the proof of {found.address}"
    return actor.go_back(actor.record(ActivityKind.RESET, summary, found.workspace))


def _repeats(actor: Actor, request: SilenceRequest) -> bool:
    asked = (request.resource or ANY, request.workspace or ANY, request.group, request.reason)
    return any(
        (each.address, each.workspace, each.group, each.reason) == asked
        and actor.has_just(each.author, each.created)
        for each in list_silences(actor.watcher, None).silences
    )


def _subject(silence: SilenceView) -> str:
    subject = f"group {silence.group}" if silence.group else silence.address
    in_some = silence.workspace != ANY and is_glob(silence.workspace)
    return f"{subject} in {silence.workspace}" if in_some else subject
