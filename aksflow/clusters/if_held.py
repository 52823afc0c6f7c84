"""The values of `wait --if-held`. They have their own module, so that help loads quickly."""

from enum import StrEnum


class IfHeld(StrEnum):
    WAIT = "wait"
    PASS = "pass"
    FAIL = "fail"
