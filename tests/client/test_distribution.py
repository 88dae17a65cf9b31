"""The client's wheel stands alone."""

import subprocess
import sys
from importlib.metadata import Distribution, requires
from pathlib import Path
from zipfile import Path as ZipPath

import pytest
from packaging.requirements import Requirement

FOLDER = Path(__file__).parents[2] / "client"
HEAVY = {"django", "torch", "pandas", "numpy", "litcurate", "curation", "classifiers"}
USE = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[2:]))  # Importing any of these now fails.
sys.path.insert(0, sys.argv[1])
import litcurate_client
print(litcurate_client.__file__, litcurate_client.Client("http://127.0.0.1:1", "token").collection("covid"))
"""


def needed(requirements):
    """Yield the name of all that pip would install for these, with no extras."""
    for requirement in map(Requirement, requirements or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield requirement.name.lower()
            yield from needed(requires(requirement.name))


@pytest.mark.slow
def test_the_wheel_is_typed_and_needs_neither_django_nor_torch(tmp_path):
    build = ["pip", "wheel", FOLDER, "--wheel-dir", tmp_path, "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", *build], check=True)
    (wheel,) = tmp_path.iterdir()
    (distribution,) = Distribution.discover(path=[str(wheel)])
    installed = set(needed(distribution.requires))
    assert "httpx" in installed and not installed & HEAVY
    assert ZipPath(wheel, "litcurate_client/py.typed").exists()
    used = subprocess.run([sys.executable, "-I", "-c", USE, wheel, *HEAVY], capture_output=True, text=True)
    assert used.stdout.startswith(str(wheel)), used.stderr
