"""Export the page network to ONNX: `python -m training.export_page --help`."""

from pathlib import Path

import click
import onnx
import torch

from training.page_network import PageNetwork
from unshade.light.features import PLANES

SHIPPED = Path("src/unshade/weights/page.onnx")


def export(network: PageNetwork, target: Path) -> None:
    """Write the network for any height and width that are multiples of 32."""
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 64, 96, PLANES),),
        target,
        input_names=["features"],
        output_names=["light", "shadow", "trust", "uneven"],
        dynamic_axes={"features": {1: "height", 2: "width"}},
        opset_version=17,
        # Unlike the newer exporter, this one keeps every weight whole and under its own name,
        # which `load_exported` needs, and records no paths of the machine.
        dynamo=False,
        do_constant_folding=False,
    )


def load_exported(source: Path) -> dict[str, torch.Tensor]:
    """Read the weights back, so that training can go on from the shipped file."""
    weights = onnx.load(source).graph.initializer
    return {weight.name: torch.tensor(onnx.numpy_helper.to_array(weight)) for weight in weights}


@click.command()
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default=SHIPPED, show_default=True)
def main(checkpoint: Path, output: Path) -> None:
    """Export a training CHECKPOINT."""
    network = PageNetwork()
    network.load_state_dict(torch.load(checkpoint)["network"])
    export(network, output)


if __name__ == "__main__":
    main()
