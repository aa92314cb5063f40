"""The examples in the docs run as they are written."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parent.parent


def darkest_paper(path):
    """Return the darkest part of the example page's margins, as a share of the brightest."""
    grey = np.asarray(Image.open(path).convert("L").reduce(20), float)
    margins = np.hstack([grey[:, 1:3], grey[:, -3:-1]])
    return margins.min() / margins.max()


@pytest.fixture
def checkout(run, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")


@pytest.mark.usefixtures("checkout")
def test_the_readmes_command_cleans_the_example(run):
    (arguments,) = re.findall(r"\.venv/bin/unshade (.*)", (ROOT / "README.md").read_text("utf-8"))
    run(*arguments.split())
    assert darkest_paper("examples/photo.jpg") < 0.6
    assert darkest_paper("clean.jpg") > 0.9


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("doc", ["README.md", "docs/python.md"])
def test_the_python_examples_clean_the_example(doc):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / doc).read_text("utf-8"), re.DOTALL)
    exec(code, {})
    assert darkest_paper("clean.jpg") > 0.9
