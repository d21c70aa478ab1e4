"""The title and body of any message for people."""

from tfwatch.alerts import summary_wording, wording
from tfwatch.alerts.messages import Message, Summary


def title(message: Message, style: wording.Style) -> str:
    if isinstance(message, Summary):
        return summary_wording.title(message, style)
    return wording.title(message, style)


def body(message: Message, style: wording.Style, limit: int) -> str:
    if isinstance(message, Summary):
        return summary_wording.body(message, style, limit)
    return wording.body(message, style, limit)
