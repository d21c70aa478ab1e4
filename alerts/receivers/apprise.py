"""Teams, e-mail and the rest, through the optional Apprise library."""

import logging
import re
from typing import TYPE_CHECKING

from tfwatch.alerts import rendering, wording
from tfwatch.alerts.messages import Event, Message, Summary
from tfwatch.alerts.sending import Deadline, UndeliveredError, explained
from tfwatch.config.alerting import Apprise

if TYPE_CHECKING:
    import apprise

LIMIT = 4000
GOOD_NEWS = (Event.RESOLVED, Event.RECOVERED, Event.RETIRED, Event.RECORDING, Event.TEST)
# Where a chat service would see a mention. An e-mail address in an instance key is left as it is.
MENTION = re.compile(r"<(?=[!@#])|(?<!\w)@(?=\w)|@(?=everyone|here)")


def send(receiver: Apprise, message: Message, deadline: Deadline) -> None:
    client, style = load(receiver), wording.Style()
    title = _defused(rendering.title(message, style))
    # Some services have no title, and get it at the top of the body.
    limit = max(1, min(LIMIT, *(service.body_maxlen - len(title) - 2 for service in client)))
    body = _defused(rendering.body(message, style, limit)) or title
    kind = _kind(message)

    def notify() -> None:
        if not client.notify(body, title, notify_type=kind, body_format="text"):
            raise UndeliveredError("Apprise could not send it; try its URL with `apprise -vv -b test URL`")

    if error := deadline.wait_for([notify])[0]:
        raise explained(error) from None


def load(receiver: Apprise) -> "apprise.Apprise":
    try:
        import apprise
    except ImportError:
        raise UndeliveredError("it needs the `apprise` extra: install tfwatch[apprise]") from None
    for name in ("apprise", "urllib3"):  # Their warnings quote URLs.
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    client = apprise.Apprise()
    if not client.add([url.get_secret_value().strip() for url in receiver.urls]):
        raise UndeliveredError("Apprise does not understand its URL; `apprise --details` lists the forms")
    return client


def _kind(message: Message) -> str:
    if message.report:
        return "info"
    parts = message.parts if isinstance(message, Summary) else [message]
    if any(part.deletes for part in parts):
        return "failure"
    return "success" if all(part.event in GOOD_NEWS and not part.resources for part in parts) else "warning"


def _defused(text: str) -> str:
    return MENTION.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
