"""Write networks as ONNX, and read them back so that training can go on from what is shipped."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

ANY_SIZE = {"features": {1: "height", 2: "width"}}


def export(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    target: Path,
    free_axes: Mapping[str, Mapping[int, str]] = ANY_SIZE,
) -> None:
    """Write a network, with its kernels stored in 16 bits. They are widened when it is loaded."""
    torch.onnx.export(
        network.cpu().eval(),
        tuple(inputs.values()),
        target,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=free_axes,
        opset_version=17,
        # Unlike the newer exporter, this one keeps every weight whole and under its own name,
        # which `load_weights` needs, and records no paths of the machine.
        dynamo=False,
        do_constant_folding=False,
    )
    model = onnx.load(target)
    for weight in model.graph.initializer:
        if len(weight.dims) > 1 and weight.data_type == onnx.TensorProto.FLOAT:
            name = weight.name
            halved = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(halved, f"{name}:16"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    onnx.save(model, target)


def load_weights(network: nn.Module, source: Path) -> None:
    """Load a checkpoint or an exported file. Heads that serve only training are not exported."""
    if source.suffix == ".onnx":
        weights = {
            weight.name.removesuffix(":16"): torch.tensor(numpy_helper.to_array(weight))
            for weight in onnx.load(source).graph.initializer
        }
    else:
        weights = torch.load(source, "cpu")["network"]
    if strangers := network.load_state_dict(weights, strict=False).unexpected_keys:
        raise ValueError(f"{source} holds another network: this one has no {strangers[0]}")
