"""What handlers find on the application and on a request."""

from aiohttp import web

from proxy.service.service import Service

SERVICE = web.AppKey("service", Service)
CALLER = web.RequestKey("caller", str)
"""The key that the request came with; empty where none is needed."""
