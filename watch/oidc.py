"""An OpenID Connect provider, asked through Authlib who someone is. No token outlives the question."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.integrations.base_client import MismatchingIssuerError, OAuthError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from tfwatch.config.auth import CALLBACK, DISCOVERY, Oidc
from tfwatch.config.text import printable
from tfwatch.watch.errors import SignInError
from tfwatch.watch.people import Handshake, Person
from tfwatch.watch.requests import MAX_AUTHOR_LENGTH

TIMEOUT_SECONDS = 10
# Some providers give groups only for the scope `groups`, and others refuse a scope that they do not list.
USUAL_SCOPES = ("profile", "email", "groups")
NAME_CLAIMS = ("preferred_username", "email", "name", "sub")
MAX_QUOTE_LENGTH = 400
CHECK_CLIENT = "Check `client_id` and `client_secret`, and the redirect URI that the provider has."


class IdentityProvider:
    """Made anew for each step of a sign-in, so that a reload or a new signing key holds at once."""

    def __init__(self, oidc: Oidc, external_url: str) -> None:
        self._oidc, self.redirect_uri = oidc, f"{external_url.rstrip('/')}{CALLBACK}"
        self._client: Any = OAuth().register(
            "oidc",
            client_id=oidc.client_id,
            client_secret=oidc.client_secret.get_secret_value(),
            server_metadata_url=f"{oidc.issuer}{DISCOVERY}",
            client_kwargs={"code_challenge_method": "S256", "timeout": TIMEOUT_SECONDS},
        )

    async def begin(self) -> tuple[str, Handshake]:
        """Where to send the browser, and what it must bring back."""
        with self._explained():
            scope = " ".join(await self._scopes())
            made = await self._client.create_authorization_url(self.redirect_uri, scope=scope)
        return made["url"], Handshake(made["state"], made["nonce"], made["code_verifier"])

    async def finish(self, handshake: Handshake, code: str) -> Person:
        with self._explained(code):
            token = await self._client.fetch_access_token(
                self.redirect_uri, code=code, code_verifier=handshake.code_verifier
            )
            claims = await self._client.parse_id_token(token, nonce=handshake.nonce)
            if not claims:
                raise SignInError("The provider sent no ID token. Let this client use the scope `openid`.")
            if self._oidc.groups_claim not in claims and "userinfo_endpoint" in self._client.server_metadata:
                # Given the ID token's claims, Authlib checks that the answer is about the same person.
                claims = await self._client.userinfo(token={**token, "userinfo": claims}) | claims
        return _person(claims, self._oidc.groups_claim)

    async def check(self) -> list[str]:
        """All that can be tried without a person. Returns the scopes that a sign-in asks for."""
        await self.begin()
        with self._explained():
            KeySet.import_key_set(await self._client.fetch_jwk_set())
            return await self._scopes()

    def quote(self, error: object, description: object, code: str = "") -> str:
        """A refusal in the provider's words, less what it may repeat of the request."""
        reason = f"{error}: {description}" if description else str(error)
        for secret in filter(None, (code, self._oidc.client_secret.get_secret_value())):
            reason = reason.replace(secret, "...")
        return printable(reason[:MAX_QUOTE_LENGTH])

    async def _scopes(self) -> list[str]:
        listed = (await self._client.load_server_metadata()).get("scopes_supported") or USUAL_SCOPES
        usual = [scope for scope in USUAL_SCOPES if scope in listed]
        return list(dict.fromkeys(["openid", *(usual if self._oidc.scopes is None else self._oidc.scopes)]))

    @contextmanager
    def _explained(self, code: str = "") -> Iterator[None]:
        provider = f"The provider at {self._oidc.issuer}"
        try:
            yield
        except MismatchingIssuerError:
            raise SignInError(
                f"{provider} calls itself something else. Copy `issuer` from its {DISCOVERY}."
            ) from None
        except OAuthError as error:
            reason = self.quote(error.error, error.description, code)
            raise SignInError(f"{provider} did not vouch for you ({reason}). {CHECK_CLIENT}") from None
        except httpx2.HTTPStatusError as error:
            status, path = error.response.status_code, error.request.url.path
            advice = "Try again later." if status >= 500 else "Check `issuer`."
            raise SignInError(f"{provider} answered {status} for {path}. {advice}") from None
        except httpx2.HTTPError as error:
            reason = str(error) or type(error).__name__
            raise SignInError(f"{provider} cannot be reached ({reason}). Try again later.") from None
        # Authlib takes the shape of a provider's JSON on trust.
        except (JoseError, httpx2.InvalidURL, AttributeError, KeyError, RuntimeError, TypeError, ValueError):
            raise SignInError(f"{provider} does not answer in OpenID Connect. Check `issuer`.") from None


def _person(claims: Mapping[str, Any], groups_claim: str) -> Person:
    name = next((claims[claim] for claim in NAME_CLAIMS if claims.get(claim)), "")
    given = claims.get(groups_claim)
    groups = tuple(each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str))
    return Person(str(claims["sub"]), printable(str(name))[:MAX_AUTHOR_LENGTH], groups)
