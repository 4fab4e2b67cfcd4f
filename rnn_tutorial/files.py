"""Find the folders that ship with the package."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """Give "data" or "notebooks": inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
