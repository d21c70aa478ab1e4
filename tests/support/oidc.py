"""An OpenID Connect provider on loopback that signs in whoever the test says, and errs in any way it says.

Gitea shows that sign-in works. This shows what happens when a provider does not.
"""

import hashlib
import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT_ID, CLIENT_SECRET = "tfwatch", "the-clients-own-secret"


class ScriptedProvider:
    def __init__(self, url):
        self.url, self.key = url, ECKey.generate_key("P-256", {"kid": "one"})
        self.signing_key = self.key
        self.claims, self.userinfo = {}, {}
        self.metadata, self.token_answer = {}, {}  # Laid over the usual ones. None takes a key out.
        self.answers = {}  # By path: a status and a body, in place of the usual answer.
        self.asked = {}  # By the code that each request for a sign-in was given.
        self.secrets = [CLIENT_SECRET]  # All that no log may hold.

    @property
    def settings(self):
        return {"issuer": self.url, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}

    def authorize(self, url):
        """As if the person had signed in at that address. Returns where the browser is sent next."""
        assert url.startswith(f"{self.url}/authorize?")
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex(12)
        self.asked[code] = asked
        self.secrets.append(code)
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def answer(self, path, headers, form):
        if path in self.answers:
            return self.answers[path]
        if path == "/token":
            return self._token(headers, form)
        documents = {
            "/.well-known/openid-configuration": self._discovery(),
            "/keys": {"keys": [self.key.as_dict(private=False)]},
            "/userinfo": {"sub": self.claims.get("sub")} | self.userinfo,
        }
        return (200, documents[path]) if path in documents else (404, "Not found")

    def _discovery(self):
        usual = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }
        return _laid_over(usual, self.metadata)

    def _token(self, headers, form):
        if headers["Authorization"] != f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}":
            return 401, {"error": "invalid_client"}
        asked = self.asked.pop(form["code"], None)
        challenge = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        if not asked or asked["code_challenge"] != challenge.rstrip("="):
            return 400, {"error": "invalid_grant", "error_description": f"Invalid code: {form['code']}"}
        now = int(time.time())
        usual = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        id_token = jwt.encode(
            {"alg": "ES256", "kid": "one"}, _laid_over(usual, self.claims), self.signing_key
        )
        tokens = {"access_token": secrets.token_hex(12), "id_token": id_token}
        self.secrets += tokens.values()
        return 200, _laid_over({"token_type": "Bearer", **tokens}, self.token_answer)


def _laid_over(usual, changes):
    return {key: value for key, value in (usual | changes).items() if value is not None}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        status, body = self.server.provider.answer(self.path, self.headers, form)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_GET = do_POST = respond  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def scripted_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.provider = ScriptedProvider(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.provider
        finally:
            server.shutdown()
