"""Measures what each form of `--quantize` costs, for the tables of docs/precision.md.

    export PATH=$PWD/build/bin:$PATH PYTHONPATH=$PWD/test/support
    python test/oracle/precision.py digits FOLDER      # what examples/digits/untrained.py wrote
    python test/oracle/precision.py minilm
    python test/oracle/precision.py language FOLDER    # what examples/language/export.py wrote

Needs a Python with onnx, onnxruntime, huggingface_hub and tokenizers 1.0. The texts are licences
that every Debian system has: models are scored on one, and calibrated on another.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from hub_models import open_session
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from files import enter_scratch_folder, ingot
from graphs import Array
from instances import Instance

FORMS = {
    "float32": "",
    **{form: f"--quantize {form}" for form in ("float16", "bfloat16", "int8-weights")},
    **{form: f"--quantize {form}" for form in ("int4-weights", "int8")},
    "calibrated": "--quantize int8 --calibrate calibration.npz",
}
SCORED, CALIBRATED = "GPL-3", "MPL-2.0"
MINILM = "Xenova/all-MiniLM-L6-v2"
SENTENCES, LONGEST = 100, 96
TOKENS, CHUNK = 1024, 256


def digits(forms: list[str], folder: Path) -> None:
    model = Path(__file__).parents[2] / "examples/digits/digits.pbtxt"
    table = np.loadtxt(folder / "train.csv", np.float32, delimiter=",", skiprows=1)
    np.savez("calibration.npz", pixels=table[:, :-1])
    scoring = ["--data", folder / "test.csv", "--labels=digit", "--loss=cross-entropy"]
    for form in forms:
        print(f"{form:13}{ingot('evaluate', model, *scoring, *FORMS[form].split()).stdout}", end="")


def read_licence(name: str) -> str:
    text = Path("/usr/share/common-licenses", name).read_text()
    return " ".join(re.sub(r"[*=-]{2,}|\* ", " ", text).split())


def instances(model: str, flags: str, forms: list[str]) -> Iterator[tuple[str, Instance]]:
    """Each with a title that has the size of its weights."""
    for form in forms:
        instance = Instance(model, f"{flags} {FORMS[form]}")
        Path(f"lib{instance.name}.so").unlink()
        yield f"{form:13}{instance.summary.split(', ')[1]:>22}", instance


def encode_sentences(licence: str) -> dict[str, Array]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json")).compile()
    sentences = [own for own in re.split(r"(?<=[.;:]) ", read_licence(licence)) if len(own) > 30]
    ids = np.zeros((min(SENTENCES, len(sentences)), LONGEST), np.int64)
    for row, sentence in zip(ids, sentences, strict=False):
        tokens = tokenizer.encode(sentence).ids[:LONGEST]
        row[: len(tokens)] = tokens
    return {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}


def minilm(forms: list[str]) -> None:
    """The cosine between each sentence's embedding and the one that ONNX Runtime gives in float."""
    np.savez("calibration.npz", **encode_sentences(CALIBRATED))
    padded = encode_sentences(SCORED)
    calls = [
        {name: value[None, row, :length] for name, value in padded.items()}
        for row, length in enumerate(padded["attention_mask"].sum(1))
    ]

    def embed(states: list[Array]) -> Array:
        means = np.array([own[0].mean(0, dtype=np.float64) for own in states])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))

    def embed_with_onnxruntime(file: str) -> Array:
        session = open_session(hf_hub_download(MINILM, file))
        return embed([session.run(None, feeds)[0] for feeds in calls])

    def report(title: str, embeddings: Array) -> None:
        cosines = (embeddings * exact).sum(1)
        print(f"{title}  mean cosine {cosines.mean():.6f}, least {cosines.min():.6f}", flush=True)

    exact = embed_with_onnxruntime("onnx/model.onnx")
    report(f"{'model_quantized.onnx':35}", embed_with_onnxruntime("onnx/model_quantized.onnx"))
    flags = f"--size batch_size=1 --size sequence_length=1..{LONGEST}"
    for title, instance in instances(hf_hub_download(MINILM, "onnx/model.onnx"), flags, forms):
        states = [np.zeros((*feeds["input_ids"].shape, 384), np.float32) for feeds in calls]
        for feeds, state in zip(calls, states, strict=True):
            instance.call("run", state.shape[1], *feeds.values(), state)
        report(title, embed(states))


def keep_all_logits(folder: Path) -> str:
    """The export scores only the last token. This gives a model without that slice."""
    model = onnx.load(folder / "model.onnx", load_external_data=False)
    head = next(node for node in model.graph.node if node.output[0] == "logits")
    last = next(node for node in model.graph.node if node.output[0] == head.input[0])
    head.input[0] = last.input[0]
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_param = "length"
    (path := folder / "all_logits.onnx").write_bytes(model.SerializeToString())
    return str(path)


def language(forms: list[str], folder: Path) -> None:
    """The perplexity of a text, which the model reads in chunks, with its cache in the instance."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    scored, calibrated = (
        np.array(tokenizer.encode(read_licence(name)).ids[: TOKENS + 1], np.int64)
        for name in (SCORED, CALIBRATED)
    )
    np.savez("calibration.npz", tokens=calibrated[:-1].reshape(-1, CHUNK))
    words = json.loads((folder / "config.json").read_text())["vocab_size"]
    flags = f"--size length=1..{CHUNK} --size past=0..{TOKENS} --state past_*=present_*"
    for title, instance in instances(keep_all_logits(folder), flags, forms):
        logits, loss = np.zeros((CHUNK, words), np.float32), 0.0
        for start in range(0, TOKENS, CHUNK):
            instance.call("run", CHUNK, scored[start : start + CHUNK], logits)
            logits -= logits.max(1, keepdims=True)
            wanted = logits[np.arange(CHUNK), scored[start + 1 : start + CHUNK + 1]]
            loss += float((np.log(np.exp(logits).sum(1)) - wanted).sum())
        print(f"{title}  perplexity {np.exp(loss / TOKENS):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["digits", "minilm", "language"])
    parser.add_argument("folder", nargs="?", type=Path, default=Path())
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    options = parser.parse_args()
    folder = options.folder.absolute()
    enter_scratch_folder()
    if options.model == "minilm":
        minilm(options.forms)
    else:
        (digits if options.model == "digits" else language)(options.forms, folder)


if __name__ == "__main__":
    main()
