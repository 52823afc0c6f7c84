"""A small service, run as a real process."""

import json
import subprocess
import sys

import pytest
import requests

from aksflow.local.config import choose_ports

PROGRAM = """
import asyncio, logging, pathlib, sys, structlog
from plumbing.service import run_service
from plumbing.settings import ServiceSettings

async def database():
    pathlib.Path("database").read_text()

async def loop():
    return not pathlib.Path("wedged").exists()

async def step(name):
    print(name, flush=True)
    return await asyncio.to_thread(input)

async def main(service):
    if await step("listening") == "crash":
        raise RuntimeError("a bug")
    service.add_check("database", database)
    service.add_check("loop", loop, liveness=True)
    with structlog.contextvars.bound_contextvars(cluster="demo"):
        structlog.get_logger().info("ours", step=1)
        logging.getLogger("library").warning("theirs %s", "too")
        logging.getLogger("azure.core.pipeline.policies.http_logging_policy").info("Request URL")
    print("started", flush=True)
    await service.stopping.wait()
    await step("draining")

run_service(ServiceSettings(health_address=sys.argv[1], log_format="json", log_level="info"), main)
"""


class Running:
    def __init__(self, folder):
        self.address = f"127.0.0.1:{choose_ports({})['worker']}"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", PROGRAM, self.address]
        self.process = subprocess.Popen(command, cwd=folder, text=True, bufsize=1, **pipes)

    def expect(self, line):
        assert self.process.stdout.readline().strip() == line

    def get(self, path):
        with requests.Session() as session:
            session.trust_env = False
            reply = session.get(f"http://{self.address}{path}", timeout=10)
        return reply.status_code, reply.text

    def finish(self, last_input):
        _, log = self.process.communicate(last_input, timeout=30)
        return self.process.returncode, [json.loads(line) for line in log.splitlines()]


@pytest.fixture
def service(tmp_path):
    running = Running(tmp_path)
    with running.process:
        try:
            running.expect("listening")
            yield running
        finally:
            running.process.kill()


def test_health_endpoints_are_accurate_from_start_to_graceful_stop(service, tmp_path):
    assert (service.get("/healthz")[0], service.get("/readyz")[0]) == (200, 503)

    service.process.stdin.write("\n")
    service.expect("started")
    status, body = service.get("/readyz")
    assert (status, service.get("/healthz")[0]) == (503, 200)
    assert json.loads(body)["checks"]["database"].startswith("FileNotFoundError")

    (tmp_path / "database").touch()
    assert service.get("/readyz")[0] == 200
    assert "python_info" in service.get("/metrics")[1]

    (tmp_path / "wedged").touch()
    assert service.get("/healthz")[0] == 503
    (tmp_path / "wedged").unlink()

    service.process.terminate()
    service.expect("draining")
    assert (service.get("/healthz")[0], service.get("/readyz")[0]) == (200, 503)
    code, lines = service.finish("\n")
    assert code == 0
    assert [(line["event"], line["level"], line.get("cluster")) for line in lines] == [
        ("ours", "info", "demo"),
        ("theirs too", "warning", "demo"),
        ("Stopping", "info", None),
    ]


def test_a_crash_is_one_log_line_and_a_failing_exit(service):
    code, [line] = service.finish("crash\n")
    assert code == 1
    assert "RuntimeError: a bug" in line["exception"]
