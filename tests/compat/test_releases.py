"""What is frozen stays as it is."""

import pytest

from tests.compat.release import CHECKSUMS, RELEASES


def test_the_first_release_is_frozen():
    assert "e878883" in [release.commit for release in RELEASES]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.commit)
def test_no_frozen_file_has_changed(release):
    frozen = (release.folder / CHECKSUMS).read_text()
    assert release.checksums() == frozen, "Restore the files, and change the code instead."
