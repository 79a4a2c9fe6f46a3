"""A request as a Caller."""

import hashlib

from aiohttp import web

from contracts.jobs import Caller
from proxy.api.admission.dialect import Dialect
from proxy.api.replies import RefusedError
from proxy.settings.server import AccessSettings

KEYLESS_ROUTES = frozenset(
    {
        "health",
        "ping",
        "openapi",
        "reference",
        "playground",
        "playground_file",
        "playground_without_slash",
        "playground_to_reference",
        "getSubmissionToProblem",
        "followSubmission",
    }
)
"""By the name that each is added under."""
AUTHORS = "AUTHOR_KEY"


def _digest(key: str) -> str:
    """Keys are compared by this alone, so the time that it takes tells nothing of one."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]


NO_KEY = _digest("")


class Callers:
    """Those of one dialect in one class. A key's label is its place in its setting, which tells nothing of the key."""

    def __init__(self, dialect: Dialect, access: AccessSettings) -> None:
        self._dialect = dialect
        self._access = access
        settings = {"AUTHN_TOKEN": access.authn_token, "API_KEY": access.api_key, AUTHORS: access.author_key}
        labels = {key: f"{name}#{at}" for name, keys in settings.items() for at, key in enumerate(keys, 1)}
        self._labels = {_digest(key): labels[key] for key in dialect.keys(access)}

    def of(self, request: web.Request, client: str) -> Caller:
        if not self._labels:
            return Caller(NO_KEY, "", client, is_author=True)
        for offered in self._dialect.offered(request, self._access):
            if offered and (label := self._labels.get(key := _digest(offered))):
                return Caller(key, label, client, is_author=label.startswith(AUTHORS))
        if request.match_info.route.name in KEYLESS_ROUTES:
            return Caller(NO_KEY, "", client)
        raise RefusedError(401, "unauthorized", f"Send a valid key, {self._dialect.how_to_send(self._access)}")
