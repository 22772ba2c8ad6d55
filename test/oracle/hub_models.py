"""Compares public models from Hugging Face with ONNX Runtime, each at several sizes from one library.

    PATH=build/bin:$PATH PYTHONPATH=test/support python test/oracle/hub_models.py [MODEL...]

Needs a Python with onnxruntime and huggingface_hub, and downloads about 300 MB the first time.
INGOT_TEST_FLAGS may choose another target.
"""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from files import ingot
from graphs import Array, find_mismatch, integers, normal
from instances import Instance

Comparison = tuple[str, Array, Array]
"""What was run, ingot's result, and ONNX Runtime's."""

RTOL, ATOL = 1e-3, 1e-3


def open_session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options)


def compare_calls(
    path: str, flags: str, fetch: str, calls: dict[str, dict[str, Array]]
) -> Iterator[Comparison]:
    words = shlex.split(f"{flags} {os.environ.get('INGOT_TEST_FLAGS', '')}")
    ingot("compile", path, "--name", "model", "--emit", "shared", "--fetch", fetch, *words)
    session = open_session(path)
    for title, feeds in calls.items():
        for name, value in feeds.items():
            np.save(f"{name}.npy", value)
        inputs = [word for name in feeds for word in ("--input", f"{name}={name}.npy")]
        ingot("run", "./libmodel.so", *inputs, "-o", "results.npz")
        yield title, np.load("results.npz")[fetch], session.run([fetch], feeds)[0]


def minilm() -> Iterator[Comparison]:
    def sentences(*lengths: int) -> dict[str, Array]:
        mask = (np.arange(max(lengths)) < np.array(lengths)[:, None]).astype(np.int64)
        ids = integers(1000, 30000, *mask.shape, dtype=np.int64) * mask
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}

    return compare_calls(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
        "--size batch_size=1..4 --size sequence_length=1..512",
        "last_hidden_state",
        {f"lengths {each}": sentences(*each) for each in [(1,), (12,), (37, 5, 20), (512,)]},
    )


def whisper_encoder() -> Iterator[Comparison]:
    """Its table of positions takes 3,000 frames and no other number, so only the batch varies."""
    return compare_calls(
        hf_hub_download("Xenova/whisper-tiny", "onnx/encoder_model.onnx"),
        "--feed input_features=batch_size,80,3000 --size batch_size=1..2",
        "last_hidden_state",
        {f"batch {batch}": {"input_features": normal(batch, 80, 3000) / 2} for batch in (1, 2)},
    )


def whisper_decoder() -> Iterator[Comparison]:
    """Decodes greedily, with the cache in the instance."""
    path = hf_hub_download("Xenova/whisper-tiny", "onnx/decoder_model_merged.onnx")
    instance = Instance(
        path,
        "--feed input_ids=1,length --feed encoder_hidden_states=1,frames,384"
        " --feed use_cache_branch=1 --state past_key_values.*=present.* --fetch logits"
        " --size batch_size=1 --size length=1..8 --size frames=1..1500"
        " --size past_decoder_sequence_length=0..448 --size encoder_sequence_length_out=0..1500",
    )
    session = open_session(path)
    pasts = [feed.name for feed in session.get_inputs() if feed.name.startswith("past_key_values")]
    presents = [name.replace("past_key_values", "present") for name in pasts]
    start = [50258, 50259, 50359, 50363]
    for prompt, frames in [(start, 1500), (start[:1], 1500), (start[:3], 200)]:
        tokens, audio = np.array([prompt], np.int64), normal(1, frames, 384)
        cache = {name: np.zeros((1, 6, 0, 64), np.float32) for name in pasts}
        for step in range(6):
            feeds = {
                "input_ids": tokens,
                "encoder_hidden_states": audio,
                "use_cache_branch": np.array([step > 0]),
            }
            expected, *caches = session.run(["logits", *presents], feeds | cache)
            # With the cache in use, the encoder's keys and values come back empty.
            cache |= {name: new for name, new in zip(pasts, caches, strict=True) if new.size}
            logits, shape = np.full_like(expected, np.nan), np.zeros(3, np.int64)
            instance.call("run", tokens.shape[1], frames, *feeds.values(), logits, shape)
            assert tuple(shape) == expected.shape
            yield f"prompt {len(prompt)}, frames {frames}, step {step}", logits, expected
            tokens = expected[:, -1:].argmax(-1)


def piper() -> Iterator[Comparison]:
    def utterance(length: int) -> dict[str, Array]:
        return {
            "input": integers(3, 60, 1, length, dtype=np.int64),
            "input_lengths": np.array([length], np.int64),
            # The two scales of the noise are zero, which leaves nothing to chance.
            "scales": np.array([0, 1, 0], np.float32),
        }

    return compare_calls(
        hf_hub_download(
            "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
        ),
        "--size batch_size=1 --size phonemes=1..256 --max-size 2048",
        "output",
        {f"{length} phonemes": utterance(length) for length in (1, 4, 23, 90)},
    )


def main() -> int:
    models = {model.__name__: model for model in (minilm, whisper_encoder, whisper_decoder, piper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=" ".join(models))
    names = parser.parse_args().models or list(models)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in names:
            for title, actual, expected in models[name]():
                problem = find_mismatch(actual, expected, RTOL, ATOL)
                print(f"{name}, {title}: {problem or f'within {abs(actual - expected).max():.1e}'}")
                failures += problem is not None
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
