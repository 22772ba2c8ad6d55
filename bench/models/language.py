"""The model of examples/language, which gets one token in each step, as it does when it writes."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from bench.suites import LANGUAGE_CAPACITY
from bench.workload import GGUF, ONNX, Array, BenchError, Cost, Workload, rounding_tolerance

TOKENS = 64
# In the order of a layer's nodes.
PRODUCTS = "attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"
NORMS = "attn_norm", "ffn_norm"


def find_weights(graph: Any, layers: int) -> dict[str, Any]:
    """The initializers, under llama.cpp's names."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}

    def operands(op: str, position: int) -> list[Any]:
        names = [node.input[position] for node in graph.node if node.op_type == op]
        return [tensors[name] for name in names if name in tensors]

    def names(parts: tuple[str, ...]) -> list[str]:
        return [f"blk.{layer}.{part}" for layer in range(layers) for part in parts]

    norms = [tensor for tensor in operands("Mul", 0) if tensor.name.endswith("norm.weight")]
    found = [operands("Gather", 0)[0], *operands("MatMul", 1), *norms]
    return dict(
        zip(["token_embd", *names(PRODUCTS), *names(NORMS), "output_norm"], found, strict=True)
    )


def write_gguf(path: Path, weights: dict[str, Array], config: dict[str, Any]) -> None:
    """As llama.cpp's converter writes Q8_0, but with no tokenizer."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_parameters"]["rope_theta"])
    for name, value in weights.items():
        if name.endswith(("attn_q", "attn_k")):
            # llama.cpp rotates neighbouring channels, where PyTorch pairs the halves of a head.
            halves = value.reshape(-1, 2, config["head_dim"] // 2, value.shape[-1])
            value = halves.swapaxes(1, 2).reshape(value.shape)
        kind = gguf.GGMLQuantizationType["F32" if value.ndim == 1 else "Q8_0"]
        writer.add_tensor(f"{name}.weight", gguf.quantize(value, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def last_logits(model: Any, tokens: Array) -> Array:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    _, *cache = session.get_inputs()
    feeds = {each.name: np.zeros((*each.shape[:2], 0, each.shape[3]), np.float32) for each in cache}
    return np.asarray(session.run(["logits"], feeds | {"tokens": tokens.reshape(1, -1)})[0])


def round_to_int8(tensor: Any, axis: int) -> None:
    value = numpy_helper.to_array(tensor)
    scale = np.maximum(abs(value).max(axis, keepdims=True) / 127, np.finfo(np.float32).tiny)
    tensor.CopyFrom(numpy_helper.from_array(np.rint(value / scale) * scale, tensor.name))


def build(folder: Path, exported: Path) -> None:
    """A runtime must come about as near to float32's logits as plain rounding of weights does."""
    config = json.loads((exported / "config.json").read_text())
    if config["model_type"] != "llama" or not config["tie_word_embeddings"]:
        raise BenchError("only a Llama model with a tied embedding can be written for llama.cpp")
    model = onnx.load(exported / ONNX)
    tensors = find_weights(model.graph, config["num_hidden_layers"])
    tokens = np.random.default_rng(0).integers(0, config["vocab_size"], (TOKENS, 1, 1))
    expected = last_logits(model, tokens)

    weights = {}
    for name, tensor in tensors.items():
        value, is_product = numpy_helper.to_array(tensor), name.endswith(PRODUCTS)
        weights[name] = value.T if is_product else value
        if value.ndim == 2:
            round_to_int8(tensor, 0 if is_product else 1)
    write_gguf(folder / GGUF, weights, config)

    flags = ["--state", "past_*=present_*", "--quantize", "int8-weights"]
    workload = Workload(folder, str(exported / ONNX), ["tokens"], ["logits"], flags, tokens=TOKENS)
    workload.size_flags = ["--size", "length=1..256", "--size", f"past=0..{LANGUAGE_CAPACITY}"]
    workload.atol = rounding_tolerance(last_logits(model, tokens), expected)
    count = sum(value.size for value in weights.values())
    workload.cost = Cost(flops=2 * count, weight_bytes=count)
    workload.save([tokens], [expected])
