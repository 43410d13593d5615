import tarfile
import zipfile
from email import message_from_bytes

import pytest

from memdeck import __version__
from support import git

pytestmark = pytest.mark.xdist_group("archives")
PLACES_IN_THE_WHEEL = {"src/": "", "tui/": "", "memory_template/": "memdeck/memory_template/"}


def sources(repository):
    return set(git(repository, "ls-files", "-z").strip("\0").split("\0"))


def test_the_sdist_holds_the_sources_and_no_caches(dist, repository):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names - sources(repository) == {"PKG-INFO"}
    assert {"LICENSE", "README.md", "Makefile", "tests/conftest.py"} <= names


def test_the_wheel_holds_every_file_of_the_packages_and_the_licence(dist, repository):
    expected = {
        place + name.removeprefix(folder)
        for name in sources(repository)
        for folder, place in PLACES_IN_THE_WHEEL.items()
        if name.startswith(folder)
    }
    info = f"memdeck-{__version__}.dist-info/"
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if not name.startswith(info)} == expected
        assert wheel.read(info + "licenses/LICENSE").startswith(b"MIT License")
        assert message_from_bytes(wheel.read(info + "METADATA"))["License-Expression"] == "MIT"
    assert "memdeck/py.typed" in expected
