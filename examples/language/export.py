"""Exports a language model from Hugging Face as ONNX, with its key-value cache and vocabulary."""

import argparse
from pathlib import Path
from typing import Any

import torch
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Step(torch.nn.Module):  # type: ignore[misc]
    """From more tokens and the cache of those before, the next token's scores and the new cache."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any, past: list[Any]) -> tuple[Any, ...]:
        cache = transformers.DynamicCache(zip(past[::2], past[1::2], strict=True))
        logits = self.model(tokens, cache=cache, logits_to_keep=1).logits
        return logits, *tensors_of(cache)


def tensors_of(cache: Any) -> list[Any]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def load(name: str) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()


def export(model: Any, path: Path) -> None:
    # The exporter would take a size of 0 or 1 for a fixed one.
    tokens = torch.zeros((1, 3), dtype=torch.int64)
    with torch.no_grad():
        past = tensors_of(model(tokens[:, :2]).cache)
    torch.onnx.export(
        Step(model).eval(),
        (tokens, past),
        path,
        input_names=["tokens", *(f"past_{index}" for index in range(len(past)))],
        output_names=["logits", *(f"present_{index}" for index in range(len(past)))],
        dynamic_shapes=({1: "length"}, [{2: "past"}] * len(past)),
        verbose=False,
    )


def spell_tokens(tokenizer: Any) -> list[bytes]:
    """The bytes of each token of a byte-level vocabulary. The token that ends a text has none."""
    # Such a vocabulary writes the bytes that Latin-1 cannot show as the characters from 256 on.
    hidden = [*range(33), *range(127, 161), 173]
    to_byte = dict(enumerate(hidden, 256))
    names = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    names[tokenizer.eos_token_id] = ""
    return [name.translate(to_byte).encode("latin-1") for name in names]


def write_vocabulary(tokens: list[bytes], path: Path) -> None:
    path.write_bytes(b"".join(b"%d:%b\n" % (len(token), token) for token in tokens))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("-o", "--output", type=Path, default=Path())
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    model = load(options.model)
    export(model, options.output / "model.onnx")
    model.config.save_pretrained(options.output)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    tokenizer.save_pretrained(options.output)
    write_vocabulary(spell_tokens(tokenizer), options.output / "vocabulary.txt")


if __name__ == "__main__":
    main()
