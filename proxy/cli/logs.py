"""Structured logs, on stderr."""

import json
import logging
import sys

import structlog
from structlog.typing import Processor

ENCODER = json.JSONEncoder(default=repr, check_circular=False)


class _Forward(logging.Handler):
    """Passes on what libraries log. An exception's text is left out: aiohttp's quote the request."""

    def emit(self, record: logging.LogRecord) -> None:
        kind = record.exc_info and record.exc_info[0]
        structlog.get_logger().warning(record.getMessage(), library=record.name, error=kind and kind.__name__)


def configure(log_format: str, level: int = logging.INFO) -> None:
    renderer: Processor = structlog.processors.JSONRenderer(lambda event, **_: ENCODER.encode(event))
    if log_format == "text":
        # Not rich's tracebacks: they show local variables, which hold source code and keys.
        renderer = structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), pad_event_to=0, sort_keys=False,
            exception_formatter=structlog.dev.plain_traceback,
        )  # fmt: skip
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Forward()])
