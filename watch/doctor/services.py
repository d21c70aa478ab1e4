"""Whether the receivers and the identity provider answer."""

import asyncio
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import urlsplit

from tfwatch.alerts import receivers
from tfwatch.alerts.notifiers import reachable
from tfwatch.alerts.receivers import apprise
from tfwatch.alerts.receivers.issues.receiver import IssueTracker
from tfwatch.alerts.sending import Deadline, UndeliveredError
from tfwatch.config.alerting import Apprise, Receiver
from tfwatch.config.errors import UserError
from tfwatch.config.loader import Config
from tfwatch.config.loopback import is_loopback
from tfwatch.watch.doctor.checks import Check, fault, ok

MEND_RECEIVER = "Mend the receiver, or its entry under `notify`; then try `tfwatch doctor --notify`."


def check_receivers(config: Config, notify: bool) -> Iterator[Check]:
    for receiver in reachable(config):
        try:
            yield ok("receiver", f"{receiver.name}: {_try(receiver, config, notify)}")
        except UndeliveredError as error:
            yield fault("receiver", f"{receiver.name}: {error}", MEND_RECEIVER)


def _try(receiver: Receiver, config: Config, notify: bool) -> str:
    built, now = receivers.build(receiver, config.settings.forges), datetime.now(UTC)
    if isinstance(built, IssueTracker):
        return f"{built.check_access(now, Deadline())} may keep issues in {built.receiver.repository}"
    if notify:
        built.send_test(now, Deadline())
        return "it took a test message"
    if isinstance(receiver, Apprise):
        apprise.load(receiver)
    return "configured; --notify sends it a test message"


def check_sign_in(config: Config) -> Iterator[Check]:
    oidc, url = config.settings.oidc, config.settings.external_url
    if not (oidc and url) or any(problem.path[0] == "auth" for problem in config.unset):
        return
    from tfwatch.watch.oidc import IdentityProvider  # Authlib is slow to import.

    provider = IdentityProvider(oidc, url)
    try:
        scopes = " ".join(asyncio.run(provider.check()))
    except UserError as error:
        yield fault("sign-in", str(error), "Mend the provider, or `auth.oidc`. Tokens work meanwhile.")
    else:
        needs = f"give it the redirect URI {provider.redirect_uri}"
        yield ok("sign-in", f"{oidc.issuer} answers, and is asked for {scopes}; {needs}")
    home = urlsplit(url)
    if home.scheme == "http" and not is_loopback(home.hostname or ""):
        remedy = "Put a proxy with TLS in front, and give its https:// address."
        yield fault(
            "sign-in", "sessions cross the network in the clear, to `external_url`", remedy, mild=True
        )
