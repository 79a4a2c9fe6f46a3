"""What handlers find on the application and on a request."""

from aiohttp import web

from contracts.jobs import Caller
from proxy.service.service import Service

SERVICE = web.AppKey("service", Service)
IN_VIEW = web.AppKey("in_view", list[Service])
"""The classes that its operations routes report on: at the root all, and elsewhere its own."""
CALLER = web.RequestKey("caller", Caller)
REQUEST_ID = web.RequestKey("request_id", str)
