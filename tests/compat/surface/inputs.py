"""The rules for everything that is not Python: flags, variables, fields and routes.

Each is read as `{group: {name: traits}}`. A dotted name lies within the name before its last dot.
"""

# A release's list must stay within today's. No `choices` at all means that any value is taken.
_MAY_GROW = ("choices", "names", "subresources")


def traits(**given):
    """Leaves out what does not apply. A default of 0 or false does apply."""
    return {
        key: value
        for key, value in given.items()
        if value or (key == "default" and value in (0, False))
    }


def breaks(frozen, current):
    for group, old in frozen.items():
        if (new := current.get(group)) is None:
            yield f"{group}: is gone"
            continue
        for name, was in old.items():
            problems = _changes(was, new[name]) if name in new else ["is gone"]
            yield from (f"{group} {name}: {problem}" for problem in problems)
        for name, now in new.items():
            parent = name.rpartition(".")[0]
            if name not in old and now.get("required") and (not parent or parent in old):
                yield f"{group} {name}: is new, so it cannot be required"


def _changes(was, now):
    if now.get("required") and not was.get("required"):
        yield "has become required"
    if "choices" in now and "choices" not in was:
        yield "no longer takes any value"
    for key, value in was.items():
        if key == "required" or (key == "choices" and key not in now):
            continue
        if key in _MAY_GROW:
            if lost := [each for each in value if each not in now.get(key, ())]:
                yield f"lost the {key} {lost}"
        elif now.get(key) != value:
            yield f"{key} was {value!r}, and is {now.get(key)!r}"
