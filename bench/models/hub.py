"""Transformers from Hugging Face, in the ONNX files that are published there."""

from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download

from bench.models.onnx import cost_of, run_exactly, save_case
from bench.workload import ONNX, Workload, fetch_flags, rounding_tolerance

RESULT = "last_hidden_state"
MINILM = "Xenova/all-MiniLM-L6-v2"
# Float32 sums in another order are this far apart after all the layers.
ATOL = 1e-3


def build_minilm(folder: Path, length: int, *, quantised: bool) -> None:
    """Every runtime has one model for all lengths."""
    unrounded = hf_hub_download(MINILM, "onnx/model.onnx")
    path = hf_hub_download(MINILM, "onnx/model_quantized.onnx") if quantised else unrounded
    ids = np.random.default_rng(0).integers(1000, 30000, (1, length))
    feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    model, values = onnx.load(path), list(feeds.values())
    workload = Workload(folder, path, list(feeds), [RESULT], fetch_flags([RESULT]), atol=ATOL)
    workload.size_flags = ["--size", "batch_size=1", "--size", "sequence_length=1..512"]
    workload.cost, expected = cost_of(model, values), run_exactly(model, values)
    if quantised:
        (floats,) = run_exactly(onnx.load(unrounded), values)
        workload.atol = rounding_tolerance(expected[0], floats)
    (folder / ONNX).unlink(missing_ok=True)
    (folder / ONNX).symlink_to(path)
    workload.save(values, expected)


def build_whisper_encoder(folder: Path) -> None:
    path = hf_hub_download("Xenova/whisper-tiny", "onnx/encoder_model.onnx")
    values = [np.random.default_rng(0).standard_normal((1, 80, 3000), np.float32) / 2]
    workload = Workload(
        folder, path, ["input_features"], [RESULT], fetch_flags([RESULT]), atol=ATOL
    )
    case = {"inputs": workload.feeds, "fetch": workload.results}
    workload.cost = save_case(folder, Path(path), case, values)
    workload.save(values, run_exactly(onnx.load(path), values)[:1])


def build(folder: Path) -> None:
    match folder.name.split("_"):
        case ["minilm", *form, length]:
            build_minilm(folder, int(length), quantised=bool(form))
        case _:
            build_whisper_encoder(folder)
