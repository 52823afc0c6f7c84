"""The result of one check."""

import shlex
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PASSED = "Passed"
    WARNING = "Warning"
    """A cluster can be created, but something will be missing later."""
    FAILED = "Failed"
    SKIPPED = "Skipped"
    """The check could not be made."""


@dataclass(frozen=True)
class Result:
    status: Status
    message: str
    commands: tuple[str, ...] = ()
    """Shell commands that fix it. A word in capitals is for the user to replace."""


@dataclass(frozen=True)
class Check:
    name: str
    result: Result

    @property
    def has_failed(self) -> bool:
        return self.result.status is Status.FAILED


def passed(message: str) -> Result:
    return Result(Status.PASSED, message)


def warning(message: str, fix: str, *more: str) -> Result:
    return Result(Status.WARNING, message, (fix, *more))


def failed(message: str, fix: str, *more: str) -> Result:
    return Result(Status.FAILED, message, (fix, *more))


def skipped(message: str, *commands: str) -> Result:
    return Result(Status.SKIPPED, message, commands)


def command(*words: str) -> str:
    """Returns a command line in which the shell takes each word literally."""
    return shlex.join(words)
