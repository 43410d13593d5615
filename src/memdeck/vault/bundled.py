"""Files that ship with memdeck."""

from pathlib import Path


def template_folder() -> Path:
    """Inside the package once installed from a wheel; at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "memory_template"
    return installed if installed.is_dir() else package.parents[1] / "memory_template"
