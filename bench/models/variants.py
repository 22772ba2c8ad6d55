"""Standard networks in other forms, which are to take ingot no longer: free sizes, and NCHW."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench import convert, networks, standard
from bench.draws import draw_all, normal, tokens
from bench.graphs import name_outputs, pruned, v1, write_graph
from bench.workload import CHANNELS_LAST, GRAPH, ONNX, Workload, fetch_flags, input_name


@dataclass
class Sized:
    network: standard.Network
    shape: list[int | str]
    bounds: str
    takes_tokens: bool = False


SIZED = {
    "bert_mini": Sized(networks.bert_mini, [1, "length"], "1..128", takes_tokens=True),
    "mobilenet_v2": Sized(networks.mobilenet_v2, [1, "height", "width", 3], "32..512"),
}


def build_sized(folder: Path, model: Sized, size: int) -> None:
    """Every name in the shape is `size` in the input."""
    names, feed = [each for each in model.shape if isinstance(each, str)], input_name(0)
    shape = [size if isinstance(each, str) else each for each in model.shape]
    (value,) = draw_all([(tokens if model.takes_tokens else normal)(*shape)])
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(value.dtype, [None if n in names else n for n in model.shape], feed)
        outputs = name_outputs([model.network(networks.Layers(), x)])
        expected = session.run(outputs, {x: value})
    write_graph(folder / GRAPH, pruned(outputs))
    results = [outputs[0].op.name]
    workload = Workload(folder, GRAPH, [feed], results, fetch_flags(results))
    workload.size_flags = ["--feed", f"{feed}={','.join(map(str, model.shape))}"]
    workload.size_flags += [word for name in names for word in ("--size", f"{name}={model.bounds}")]
    workload.save([value], expected)


def build_channels_first(folder: Path, network: str) -> None:
    """As ONNX, with the channels first from the input on."""
    (folder / CHANNELS_LAST).mkdir(exist_ok=True)
    standard.RECIPES[network].build(folder / CHANNELS_LAST)
    source = Workload.load(folder / CHANNELS_LAST)
    (folder / ONNX).write_bytes(convert.to_onnx(source, channels_first=True))
    workload = Workload(folder, ONNX, *convert.tensor_names(source), cost=source.cost)
    workload.save([np.moveaxis(source.inputs()[0], -1, 1).copy()], source.expected())


def build(folder: Path) -> None:
    network, _, form = folder.name.rpartition("_")
    if form == "nchw":
        build_channels_first(folder, network)
    else:
        build_sized(folder, SIZED[network], int(form))
