"""Average exported networks: `python -m training.average --help`."""

from pathlib import Path

import click
import numpy as np
import onnx
from onnx import numpy_helper


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("-o", "--output", required=True, type=Path)
def average(files: tuple[str, ...], output: Path) -> None:
    """Write the mean of the weights in FILES, each trained on from the one before.

    It is often steadier on new photos than any of them. Name a file twice to count it twice.
    The first file says which weights there are: an older one may lack a head.
    """
    models = [onnx.load(file) for file in files]
    named = [{weight.name: weight for weight in model.graph.initializer} for model in models]
    for name, weight in named[0].items():
        values = np.stack(
            [numpy_helper.to_array(weights[name]) for weights in named if name in weights]
        )
        mean = values.mean(axis=0, dtype=np.float64).astype(values.dtype)
        weight.CopyFrom(numpy_helper.from_array(mean, name))
    onnx.save(models[0], output)


if __name__ == "__main__":
    average()
