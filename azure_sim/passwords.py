"""How AKS and Compute check a password, and what they store of a secret."""

import hashlib
import re

_CHARACTER_CLASSES = ("[a-z]", "[A-Z]", r"\d", r"[\W_]")


def digest(secret: str) -> str:
    """Returns what is stored of a secret: enough to tell whether a later one differs."""
    return hashlib.sha256(secret.encode()).hexdigest()


def password_problem(password: str, shortest: int, longest: int) -> str | None:
    """Returns why an administrator's password is refused, or None if it is strong enough."""
    classes = sum(bool(re.search(pattern, password)) for pattern in _CHARACTER_CLASSES)
    if shortest <= len(password) <= longest and classes >= 3:
        return None
    return (
        f"adminPassword must have {shortest} to {longest} characters, and three of: lower case, "
        "upper case, a digit, a special character."
    )
