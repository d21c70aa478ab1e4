"""The message as JSON, signed if the receiver has a secret."""

import hmac

import msgspec

from tfwatch.alerts.messages import Message
from tfwatch.alerts.sending import Deadline, post
from tfwatch.config.alerting import Webhook


def send(receiver: Webhook, message: Message, deadline: Deadline) -> None:
    body = msgspec.json.encode(message)
    headers = {"X-Tfwatch-Id": message.id, "X-Tfwatch-Event": message.event.value}
    if receiver.secret:
        digest = hmac.digest(receiver.secret.get_secret_value().encode(), body, "sha256")
        headers["X-Tfwatch-Signature"] = f"sha256={digest.hex()}"
    post([receiver.url], [body], deadline, headers)
