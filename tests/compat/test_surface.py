"""A program written against a release keeps working."""

import pytest

from tests.compat.release import RELEASES, Release
from tests.compat.surface import snapshot


@pytest.mark.parametrize("part", snapshot.PARTS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.commit)
def test_the_released_surface_is_still_there(release, part):
    breaks = snapshot.breaks(release, part)
    assert not breaks, "\n".join(["Keep the old form working beside the new one:", *breaks])


@pytest.mark.long
def test_a_snapshot_of_todays_code_shows_no_break(tmp_path):
    snapshot.write(tmp_path)
    assert [
        each for part in snapshot.PARTS for each in snapshot.breaks(Release(tmp_path), part)
    ] == []
