"""The title and body of any message for people."""

from tfwatch.alerts import report_wording, summary_wording, wording
from tfwatch.alerts.messages import Message, Summary


def title(message: Message, style: wording.Style) -> str:
    if message.report:
        return report_wording.ReportText(message.report, style).title
    if isinstance(message, Summary):
        return summary_wording.title(message, style)
    return wording.title(message, style)


def body(message: Message, style: wording.Style, limit: int) -> str:
    if message.report:
        return report_wording.digest_body(message.report, style, limit, message.url)
    if isinstance(message, Summary):
        return summary_wording.body(message, style, limit)
    return wording.body(message, style, limit)
