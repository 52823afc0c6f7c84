"""The check of Python names catches each kind of break, and lets additions and moves pass."""

import importlib
import sys

import pytest

from tests.compat.surface import python, signatures

RELEASED = """
import enum
from dataclasses import dataclass
from pydantic import BaseModel, Field

LIMIT = 3
def plan(facts, now=None): ...
async def send(body): ...
def _helper(): ...

class Kind(enum.StrEnum):
    POOL = "pool"
    GROUP = "group"

class Entry(BaseModel):
    ref: str
    made: bool = False

@dataclass
class Step:
    lane: str
    tries: int = 1

class RefusedError(ValueError): ...

class _Base:
    def close(self): ...

class Client(_Base):
    def __init__(self, url):
        self.url = url
    def get(self, path): ...
    def __enter__(self): ...
    @property
    def host(self): ...
    @classmethod
    def connect(cls): ...
"""
HOOK = """
import importlib, sys
sys.modules["sample.old"] = importlib.import_module("sample.new")
"""


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Freezes RELEASED as `sample.old`, and returns the breaks of a later `sample`."""

    def forget():
        for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
            del sys.modules[name]

    def install(version, modules):
        forget()
        (package := tmp_path / version / "sample").mkdir(parents=True)
        for name, source in {"__init__": "", "__main__": "raise SystemExit", **modules}.items():
            if source is not None:
                (package / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(package.parent)
        importlib.invalidate_caches()

    def breaks(**modules):
        install("released", {"old": RELEASED})
        frozen = python.read(["sample"])
        install("later", modules)
        return list(python.breaks(frozen))

    yield breaks
    forget()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("LIMIT", "MOST", "LIMIT: is gone"),
        ("def plan", "def decide", "plan: is gone"),
        ("def plan(facts, now=None): ...", "plan = 1", "plan: can no longer be called"),
        ("(facts, now=None)", "(facts)", "plan: no longer takes now"),
        ("def plan", "async def plan", "plan: has become async"),
        ("async def send", "def send", "send: is no longer async"),
        ("POOL =", "NODES =", "Kind: POOL is no longer a member with the value 'pool'"),
        ('"pool"', '"nodes"', "Kind: POOL is no longer a member with the value 'pool'"),
        ("made: bool", "created: bool", "Entry: no longer takes made"),
        ("made: bool = False", "new: bool = Field(False, alias='made')", "Entry: made is gone"),
        ("ref: str", "ref: str = Field(alias='id')", "Entry: no longer takes ref"),
        ("bool = False", "bool = True", "Entry: the default of made is no longer False"),
        ("ref: str", "ref: str\n    uid: str", "Entry: the new parameter uid needs a default"),
        ("lane: str", "lane: str\n    verb: str = ''", "Step: tries is no longer argument 2"),
        ("(ValueError)", "(Exception)", "RefusedError: no longer derives from builtins.ValueError"),
        ("class RefusedError(V", "def RefusedError(V", "RefusedError: is no longer a class"),
        ("self.url", "self._url", "Client: url is gone"),
        ("def host", "def hostname", "Client: host is gone"),
        ("    @property\n", "", "Client: host has become a method"),
        ("def get", "def read", "Client: get: can no longer be called"),
        ("def close", "def end", "Client: close: can no longer be called"),
        ("__enter__", "_enter", "Client: __enter__: can no longer be called"),
        ("(self, path)", "(self, url)", "Client: get: no longer takes path"),
        ("    @classmethod\n", "", "Client: connect: now needs an instance"),
    ],
)
def test_a_break_is_caught(check, old, new, expected):
    assert f"sample.old.{expected}" in check(old=RELEASED.replace(old, new))


def test_a_missing_module_or_program_is_caught(check):
    found = check(new=RELEASED, __main__=None)
    assert found == ["sample.__main__: is gone", "sample.old: is gone"]


@pytest.mark.parametrize(
    "modules",
    [
        {"old": RELEASED + "def added(): ..."},
        {"old": RELEASED.replace("_helper", "_other").replace("_Base", "Base")},
        {"old": RELEASED.replace("ref: str", "uid: str = ''\n    ref: str")},
        {"old": RELEASED.replace("class Step", "class Task") + "Step = Task"},
        {
            "old": RELEASED.replace(
                "def get(self, path): ...", "def r(self, path): ...\n    get = r"
            )
        },
        {"old": "from sample.new import *", "new": RELEASED},
        {"old": "from sample import new\n__getattr__ = new.__getattribute__", "new": RELEASED},
        {"__init__": HOOK, "new": RELEASED},
    ],
    ids=["added", "private", "field", "alias", "method alias", "re-export", "lazy", "import hook"],
)
def test_a_compatible_change_passes(check, modules):
    assert check(**modules) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(a)", "(a, b=1, *, c=2)", None),
        ("(a)", "(a=1)", None),
        ("(a, /)", "(b)", None),
        ("(*, a, b)", "(b, a)", None),
        ("(a=...)", "(a=None)", None),
        ("(a, *rest, **more)", "(a, *others, b=1, **options)", None),
        ("(a)", "(a, *, b)", "the new parameter b needs a default"),
        ("(a)", "(a, /)", "no longer takes a"),
        ("(a)", "(*, a)", "a is no longer argument 1"),
        ("(a, b)", "(b, a)", "a is no longer argument 1"),
        ("(a=1)", "(a)", "a lost its default"),
        ("(a=1)", "(a=2)", "the default of a is no longer 1"),
        ("(*rest)", "()", "no longer takes *rest"),
        ("(*rest)", "(a=1, *rest)", "a takes a value that went to *rest"),
        ("(**more)", "()", "no longer takes **more"),
    ],
)
def test_signatures(old, new, expected):
    assert next(signatures.breaks(old, new), None) == expected
