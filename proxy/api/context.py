"""What handlers find on the application and on a request."""

from aiohttp import web

from contracts.jobs import Caller
from proxy.api.admission.budget import Room
from proxy.api.admission.rates import Rates
from proxy.service.service import Service

SERVICE = web.AppKey("service", Service)
IN_VIEW = web.AppKey("in_view", list[Service])
"""The classes that its operations routes report on: at the root all, and elsewhere its own."""
CALLER = web.RequestKey("caller", Caller)
RATES = web.RequestKey("rates", Rates)
ROOM = web.RequestKey("room", Room)
REQUEST_ID = web.RequestKey("request_id", str)
