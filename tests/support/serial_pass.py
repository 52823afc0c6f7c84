"""A pytest plugin that runs the `exclusive` tests one at a time, after all the others.

Under `-n` the workers hand them back and the controller runs them, so both passes share one stack,
one summary and one exit status.
"""

import itertools

import pytest

_HANDED_BACK = "exclusive_tests"


class SerialPass:
    def __init__(self, extra_items):
        self._extra_items = extra_items
        """Takes the session, and returns more tests to run before the exclusive ones."""
        self._node_ids = []

    @pytest.hookimpl(trylast=True)  # After -m and -k have selected.
    def pytest_collection_modifyitems(self, config, items):
        if hasattr(config, "workerinput"):
            config.workeroutput[_HANDED_BACK] = [item.nodeid for item in _take_exclusive(items)]

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        self._node_ids = getattr(node, "workeroutput", {}).get(_HANDED_BACK) or self._node_ids

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session):
        if hasattr(session.config, "workerinput") or session.config.option.collectonly:
            return (yield)
        exclusive = _take_exclusive(session.items)
        result = yield

        extra = self._extra_items(session)
        total = session.testscollected + len(extra) + len(self._node_ids)
        if self._node_ids:
            root = session.config.rootpath
            exclusive = session.perform_collect([f"{root}/{each}" for each in self._node_ids])
        session.testscollected = total
        for item, next_item in itertools.pairwise([*extra, *exclusive, None]):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
            if session.shouldfail or session.shouldstop:
                raise session.Failed(session.shouldfail or session.shouldstop)
        return result


def _take_exclusive(items):
    """Removes the exclusive tests from the list, and returns them."""
    exclusive = [item for item in items if item.get_closest_marker("exclusive")]
    items[:] = [item for item in items if not item.get_closest_marker("exclusive")]
    return exclusive
