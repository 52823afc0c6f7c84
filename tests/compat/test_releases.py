"""What is frozen stays as it is."""

import pytest

from tests.compat.freeze import freeze
from tests.compat.release import CHECKSUMS, RELEASES


def test_the_first_release_is_frozen():
    assert "e878883" in [release.commit for release in RELEASES]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.commit)
def test_no_frozen_file_has_changed(release):
    frozen = (release.folder / CHECKSUMS).read_text()
    assert release.checksums() == frozen, "Restore the files, and change the code instead."


def test_a_release_is_not_frozen_twice(tmp_path):
    (tmp_path / "e878883").mkdir()
    with pytest.raises(SystemExit, match="e878883 is frozen already"):
        freeze("e878883" + "0" * 33, tmp_path)
    assert list(tmp_path.rglob("*")) == [tmp_path / "e878883"]
