"""Routes a request to its handler by method and path."""

import re
from collections.abc import Callable

from azure_sim.cloud import Cloud
from azure_sim.wire import Call, Reply, gateway_error

Handler = Callable[[Cloud, Call], Reply]


class Router:
    """Case-insensitive path templates. `{name}` matches one segment and `{name*}` any number."""

    def __init__(self, *parts: "Router") -> None:
        self._routes: list[tuple[str, re.Pattern[str], Handler]] = [
            route for part in parts for route in part._routes
        ]

    def on(self, method: str, *templates: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            for template in templates:
                pattern = re.sub(r"{(\w+)\*}", r"(?P<\1>.+)", template.replace(".", r"\."))
                pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", pattern)
                self._routes.append((method, re.compile(pattern, re.IGNORECASE), handler))
            return handler

        return register

    def serve(self, cloud: Cloud, call: Call) -> Reply:
        for method, pattern, handler in self._routes:
            if method == call.method and (match := pattern.fullmatch(call.path)):
                call.args = match.groupdict()
                return handler(cloud, call)
        raise gateway_error(
            400 if call.subscription else 404,
            "UnsupportedRoute",
            f"The simulator does not serve {call.method} {call.path}.",
        )
