"""Lowers the api-version of requests, for a cloud that does not serve the SDK's yet."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from azure.core.pipeline import PipelineRequest
from azure.core.pipeline.policies import SansIOHTTPPolicy

from activities.settings import API_VERSION_LIMIT

_VERSION = re.compile(r"(?<=[?&]api-version=)[^&#]+")
_PROVIDER = re.compile(r"/providers/([^/]+\.[^/]+)/", re.IGNORECASE)


def lowered_version(provider: str, version: str, limits: Iterable[str]) -> str:
    """Returns the api-version to send in place of `version`.

    A preview version is lowered only to another, since a stable one lacks its fields.
    """
    allowed = [
        match["version"]
        for match in filter(None, map(API_VERSION_LIMIT.fullmatch, limits))
        if match["provider"].lower() == provider.lower()
        and match["version"].endswith("-preview") == version.endswith("-preview")
    ]
    return min([version, *allowed])


class LimitApiVersion(SansIOHTTPPolicy[Any, Any]):
    def __init__(self, limits: tuple[str, ...]) -> None:
        self._limits = limits

    def on_request(self, request: PipelineRequest[Any]) -> None:
        url = request.http_request.url
        # An extension resource's own provider is the last in its path.
        *_, provider = "Microsoft.Resources", *_PROVIDER.findall(urlsplit(url).path)
        request.http_request.url = _VERSION.sub(
            lambda match: lowered_version(provider, match[0], self._limits), url
        )
