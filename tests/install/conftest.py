"""memdeck as people get it: built, and installed into fresh environments outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
INSTALLATIONS = [
    pytest.param((version, source), id=f"{version}-{source}", marks=pytest.mark.xdist_group(version + source))
    for version in ("3.11", "3.13")
    for source in ("wheel", "git")
]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A Git repository of the checkout as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-C", folder, "-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    run(*git, "init", "--quiet")
    run(*git, "--work-tree", TOP, "add", "--all")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "The checkout")
    run(*git, "checkout", "--", ".")
    return folder


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """The sdist of the checkout, caches and all, and the wheel that is built from that sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, TOP)
    return folder


@pytest.fixture(scope="session", params=INSTALLATIONS)
def environment(request, tmp_path_factory, repository, dist):
    version, source = request.param
    found = subprocess.run([TOP / ".ci/find-python", version], capture_output=True, text=True)
    if found.returncode:
        pytest.fail(
            f"Python {version} is needed: put python{version} on PATH, or install it with pyenv or uv."
        )
    folder = tmp_path_factory.mktemp("environment")
    run(found.stdout.strip(), "-m", "venv", folder)
    package = next(dist.glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    # Without bytecode, as uv leaves it, what warns when it is compiled warns in front of the person.
    run(folder / "bin/pip", "install", "--no-compile", "--constraint", TOP / "constraints.txt", package)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def installed(environment, isolated, tmp_path, monkeypatch):
    """Puts the installed `memdeck` first on PATH, and fails the test if any of its processes warns."""
    for cache in list(environment.glob("lib/*/site-packages/whoosh/**/__pycache__")):
        shutil.rmtree(cache)
    warnings = tmp_path / "warnings"
    warnings.touch()
    variables = {
        "PATH": os.pathsep.join([str(environment / "bin"), os.environ["PATH"]]),
        "PYTHONPATH": str(Path(__file__).parent / "recorder"),
        "PYTHONWARNINGS": "always",
        "WARNINGS_FILE": str(warnings),
        "TERM": "xterm-256color",
        "LC_ALL": "C.UTF-8",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield warnings
    assert warnings.read_text() == ""
