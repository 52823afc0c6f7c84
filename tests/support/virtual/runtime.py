"""What one test's environments share: an event loop and a connection to the simulator."""

import asyncio
import contextlib

from activities.arm.connection import connect
from activities.settings import AzureSettings

SPEED = 1e7


class Runtime(contextlib.AbstractContextManager):
    def __init__(self, sim):
        self.sim = sim
        self.envs = {}
        """By namespace."""
        # With a factory, the runner leaves the thread's current loop to pytest-asyncio.
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._cleanup = contextlib.AsyncExitStack()
        settings = AzureSettings(
            arm_endpoint=sim.url,
            authority_host=sim.url,
            azure_ca_file=sim.ca_file,
            azure_speed=SPEED,
        )
        opening = self._cleanup.enter_async_context(connect(settings, self._read_secret))
        self.connection = self.run(opening)
        # The minimum pauses protect a real server. Here they would only slow the tests down.
        self.connection.scaled = lambda seconds, at_least=0: seconds / SPEED

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def __exit__(self, *_):
        self.run(self._cleanup.aclose())
        self._runner.close()

    async def _read_secret(self, namespace, name):
        return self.envs[namespace].get("Secret", name)
