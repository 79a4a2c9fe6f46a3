"""Replies, and refusals in a form that each dialect can put in its own words."""

from aiohttp import hdrs, web

from contracts.errors import (
    CapacityError,
    InputError,
    NoSuchProblemError,
    ProfileNotAllowedError,
    QueueFullError,
    SandboxUnavailableError,
    StoreUnavailableError,
)
from proxy.api.encoding import ENCODER
from proxy.jobs.drain import ShuttingDownError
from proxy.store.blobs import BlobGoneError
from proxy.store.files import StoreFullError

RETRY_AFTER = {"Retry-After": "1"}
STATUS_AND_CODE = {
    InputError: (422, "invalid_request"),
    ProfileNotAllowedError: (422, "profile_not_allowed"),
    NoSuchProblemError: (404, "problem_not_found"),
    SandboxUnavailableError: (503, "sandbox_unavailable"),
    StoreUnavailableError: (503, "store_unavailable"),
    CapacityError: (503, "capacity_exhausted"),
    QueueFullError: (503, "queue_full"),
    ShuttingDownError: (503, "shutting_down"),
    BlobGoneError: (503, "store_unavailable"),
    StoreFullError: (507, "store_full"),
}


class RefusedError(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers: dict[str, str] = {}


EXPECTED = (RefusedError, web.HTTPClientError, *STATUS_AND_CODE)


def refusal_of(error: Exception) -> RefusedError:
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, web.HTTPException):
        refusal = RefusedError(error.status, error.reason.lower().replace(" ", "_"), error.reason)
        if isinstance(error, web.HTTPMethodNotAllowed):
            refusal.headers[hdrs.ALLOW] = error.headers[hdrs.ALLOW]
        return refusal
    if known := STATUS_AND_CODE.get(type(error)):
        return RefusedError(*known, str(error))
    return RefusedError(500, "internal_error", "Internal error. The server's log has it, under X-Request-Id.")


def json_reply(value: object, status: int = 200) -> web.Response:
    """Bytes are JSON already."""
    return web.Response(
        body=value if isinstance(value, bytes) else ENCODER.encode(value),
        status=status,
        content_type="application/json",
        charset="utf-8",
        headers=RETRY_AFTER if status == 503 else None,
    )
