"""A real OpenID Connect provider on loopback. It can be stopped, and made to sign a faulty ID token."""

import re
import threading
from functools import cache
from operator import attrgetter

import flask
import httpx
import oidc_provider_mock
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jws, jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

PATIENCE = 60  # Seconds, which a busy machine may need.

# oidc-provider-mock 0.4 still reads these where Authlib's server had them before 1.10. No client uses them.
for moved in ("redirect_uri", "data"):
    setattr(FlaskOAuth2Request, moved, property(attrgetter(f"payload.{moved}")))


@cache
def signing_key(name):
    return RSAKey.generate_key(2048, {"kid": "ours"})


class SignOnProvider:
    """oidc-provider-mock, which is also made to insist on PKCE."""

    def __enter__(self):
        app = oidc_provider_mock.app(require_client_registration=True, require_nonce=True)
        app.before_request(self._check_pkce)
        app.after_request(self._alter)
        self.challenges, self.faulty_claims, self.key = set(), None, "published"
        self.client_error = "invalid_client"
        signing_key(self.key)  # Now, since a server waits only a few seconds for an answer.
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://localhost:{self.server.server_port}"  # To a browser, another site than ours.
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.02])
        self.thread.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        self.server.shutdown()
        self.thread.join()
        self.server.server_close()

    def register(self, site_url):
        """Return the id and the secret of a new client."""
        body = {"redirect_uris": [f"{site_url}/sign-on/callback/"]}
        reply = httpx.post(f"{self.issuer}/oauth2/clients", json=body, timeout=PATIENCE)
        client = reply.raise_for_status().json()
        return client["client_id"], client["client_secret"]

    def describe(self, subject, **claims):
        httpx.put(f"{self.issuer}/users/{subject}", json=claims, timeout=PATIENCE).raise_for_status()

    def _check_pkce(self):
        request = flask.request
        if request.args.get("code_challenge_method") == "S256":
            self.challenges.add(request.args["code_challenge"])
        if request.path == "/oauth2/token" and request.form.get("code") != "not-a-code":
            challenge = create_s256_code_challenge(request.form.get("code_verifier", ""))
            if challenge not in self.challenges:
                return {"error": "invalid_grant"}, 400
        return None

    def _alter(self, response):
        if response.mimetype == "text/html":  # Its pages ask a CDN for their styles.
            response.set_data(re.sub(r"<link\s[^>]*>", "", response.get_data(as_text=True)))
        elif (response.json or {}).get("error") == "invalid_client":
            response.set_data(flask.json.dumps({"error": self.client_error}))
        elif self.faulty_claims is not None and "keys" in (response.json or {}):
            response.set_data(flask.json.dumps({"keys": [signing_key("published").as_dict()]}))
        elif self.faulty_claims is not None and "id_token" in (response.json or {}):
            claims = flask.json.loads(jws.extract_compact(response.json["id_token"].encode()).payload)
            header = {"alg": "RS256", "kid": "ours"}
            token = jwt.encode(header, claims | self.faulty_claims, signing_key(self.key))
            response.set_data(flask.json.dumps(response.json | {"id_token": token}))
        return response
