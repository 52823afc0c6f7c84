"""Finds the Kubernetes API server and keeps the credentials for it fresh."""

import os
import ssl
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Self

import yaml
from yarl import URL

from plumbing.errors import UserError

_RELOAD_SECONDS = 60
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Access:
    """`configuration` is the `kubernetes.aio` object that `reload` fills with credentials."""

    def __init__(self, configuration: Any, reload: Callable[[], Awaitable[None]] | None) -> None:
        self._configuration = configuration
        self._reload = reload
        self._fresh_until = time.monotonic() + _RELOAD_SECONDS
        self._client_certificate = configuration.cert_file
        self.server: str = configuration.host.rstrip("/")
        self.may_use_proxy = URL(self.server).host not in _LOOPBACK
        self.transport = _transport(configuration)

    @classmethod
    async def discover(cls, kubeconfig: str | Path | None, context: str | None) -> Self:
        # Imported late: the import is slow, and some callers never connect.
        from kubernetes.aio.client.configuration import Configuration
        from kubernetes.aio.config import config_exception, incluster_config, kube_config

        load_incluster: Any = incluster_config.load_incluster_config
        load_file: Any = kube_config.load_kube_config
        configuration = Configuration()
        path = str(kubeconfig or os.environ.get("KUBECONFIG", ""))
        in_pod = not path and not context and "KUBERNETES_SERVICE_HOST" in os.environ
        path = path or str(Path.home() / ".kube" / "config")
        try:
            if in_pod:
                load_incluster(configuration)
                return cls(configuration, reload=None)
            loader = await load_file(path, context, configuration, persist_config=False)
            return cls(configuration, reload=lambda: loader.load_and_set(configuration))
        except (
            config_exception.ConfigException,
            yaml.YAMLError,
            OSError,
            ValueError,
            TypeError,  # what the loader raises for an empty or malformed file
            AttributeError,
        ) as error:
            source = "the pod's service account" if in_pod else f"the kubeconfig {path}"
            raise UserError(
                f"Cannot use {source}: {str(error).rstrip('.')}. "
                "Set KUBECONFIG to the kubeconfig of the management cluster."
            ) from error

    async def headers(self) -> dict[str, str]:
        if self._reload and time.monotonic() >= self._fresh_until:
            self._fresh_until = time.monotonic() + _RELOAD_SECONDS
            await self._reload()
            if self._configuration.cert_file != self._client_certificate:
                self._client_certificate = self._configuration.cert_file
                self.transport = _transport(self._configuration)
        token = await self._configuration.get_api_key_with_prefix("BearerToken")
        return {"Authorization": token.strip()} if token else {}

    def expire(self) -> None:
        """Makes the next request load the credentials again."""
        self._fresh_until = 0


def _transport(configuration: Any) -> dict[str, Any]:
    """Returns the aiohttp request arguments for the kubeconfig's TLS and proxy settings."""
    context = ssl.create_default_context(cafile=configuration.ssl_ca_cert)
    # kubectl accepts cluster CAs that lack the extensions Python 3.13 started to demand.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file)
    if not configuration.verify_ssl:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return {
        "ssl": context,
        "server_hostname": configuration.tls_server_name,
        "proxy": configuration.proxy,
    }
