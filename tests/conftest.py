import subprocess
import sys

import pytest
from hypothesis import settings
from scenery import encoded, shadowed

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the real command in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "unshade", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, timeout=120, **options)
        result.stderr = result.stderr.decode()
        assert result.returncode == code, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def jpeg():
    return encoded(shadowed(), "JPEG", quality=90)


@pytest.fixture
def put(tmp_path, jpeg):
    """Write a file, by default a shadowed JPEG."""

    def put(name, data=jpeg):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return put
