"""Sends application and library logs through one formatter.

Fields bound with `structlog.contextvars` appear on every line of the task that bound them.
"""

import asyncio
import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

# The Azure SDK logs each request and each failed credential. We report those once, ourselves.
_LIBRARY_LEVELS = {
    "azure": logging.ERROR,
    "msal": logging.ERROR,
    "aiohttp.access": logging.WARNING,
    "asyncio": logging.WARNING,
    "kubernetes": logging.WARNING,
}


def configure(level: str = "info", log_format: str = "json") -> None:
    stamp: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *stamp,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[structlog.stdlib.ExtraAdder(), _without_native_record, *stamp],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                *_rendering(log_format),
            ],
        )
    )
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name, library_level in _LIBRARY_LEVELS.items():
        logging.getLogger(name).setLevel(library_level)
    logging.getLogger("temporalio.activity").addFilter(_is_not_cancellation)


def _is_not_cancellation(record: logging.LogRecord) -> bool:
    """Drops the traceback that Temporal logs for an activity that its workflow cancelled."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _without_native_record(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """Drops the opaque copy of the message that Temporal's core attaches."""
    event.pop("temporal_log", None)
    return event


def _rendering(log_format: str) -> list[Processor]:
    if log_format == "json":
        return [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    # The default traceback prints local variables, and those can be secrets.
    return [
        structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(),
            timestamp_key="time",
            exception_formatter=structlog.dev.plain_traceback,
        )
    ]
