"""Fails unless a wheel holds exactly the files of the source folders: check_wheel.py WHEEL."""

import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent


def source_files() -> set[str]:
    """Each under the name that it should have in the wheel."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    return {
        Path(*package.split("."), file.relative_to(ROOT / folder)).as_posix()
        for package, folder in project["tool"]["setuptools"]["package-dir"].items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def main(wheel: str) -> None:
    with ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    expected = source_files()
    faults = [f"Missing from the wheel: {name}" for name in sorted(expected - packed)]
    faults += [f"In the wheel, but not a source: {name}" for name in sorted(packed - expected)]
    if faults:
        sys.exit("\n".join(faults))
    print(f"The wheel holds all {len(expected)} source files.")


if __name__ == "__main__":
    main(sys.argv[1])
