"""The suites: which workloads share a mean, how they are made, and whom ingot is timed against."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.ops import ONNX_OPS, TENSORFLOW_OPS
from bench.workload import CHANNELS_LAST, STANDARD, Workload

# A call into a rival costs up to a few microseconds, so less work than this measures little else.
SHORTEST_SECONDS = 1e-5

EVERY_FORMAT = "onnxruntime", "litert", "openvino", "xla", "tensorflow", "iree"
PORTABLE = "onnxruntime", "litert", "openvino"
LENGTHS = 12, 128, 512
# The tokens that a language model's cache has room for.
LANGUAGE_CAPACITY = 1024
SIZED = "bert_mini_12", "bert_mini_50", "bert_mini_128", "mobilenet_v2_160", "mobilenet_v2_224"


@dataclass(frozen=True)
class Recipe:
    """`build(folder, *arguments)` of `module` makes the workload."""

    module: str
    arguments: tuple[object, ...] = ()


@dataclass(frozen=True)
class Baseline:
    """ingot itself as the rival, on what `vary` makes of the workload."""

    title: str
    vary: Callable[[Workload], Workload]
    threads: int = 1


@dataclass(frozen=True)
class Suite:
    """Several suites may have one `name`, and are then chosen together."""

    name: str
    title: str
    recipes: Mapping[str, Recipe]
    rivals: Sequence[str] = ()
    baseline: Baseline | None = None
    threads: Sequence[int] = (1,)
    cores: int | None = None
    """As many as there are threads, unless this says otherwise."""
    quantised: bool = False
    shortest: float = SHORTEST_SECONDS
    """A second mean leaves out what the best rival does in less time."""


def named(module: str, names: Iterable[str], *arguments: object) -> dict[str, Recipe]:
    return dict.fromkeys(names, Recipe(f"bench.{module}", arguments))


def find_cases(folders: Iterable[Path]) -> dict[str, dict[str, Recipe]]:
    """The conformance cases that are functions of their inputs, by the name of their suite."""
    suites: dict[str, dict[str, Recipe]] = {"public": {}, "published": {}, "quantised": {}}
    for path in sorted(path for folder in folders for path in folder.glob("*/case.json")):
        case = json.loads(path.read_text())
        if "inputs" in case and {"error", "init", "step", "checkpoint", "calls"}.isdisjoint(case):
            suite, name, suffix = "public", path.parent.name, Path(case["model"]).suffix
            if suffix in (".onnx", ".tflite"):
                suite, name = "published", name + suffix  # A model may come in several formats.
            cases = suites["quantised" if case.get("quantised") else suite]
            cases |= named("models.cases", [name], path.parent)
    return suites


def make_suites(case_folders: Iterable[Path], language: Path | None) -> list[Suite]:
    cases = find_cases(case_folders)
    int8_networks = named("models.int8", ["mobilenet_v2_int8", "resnet50_int8"])
    return [
        Suite("standard", "Workloads", named("standard", STANDARD), EVERY_FORMAT, threads=(1, 2)),
        Suite("public", "TensorFlow's public models", cases["public"], EVERY_FORMAT),
        Suite("published", "ONNX and TFLite models", cases["published"], PORTABLE, shortest=1e-4),
        Suite(
            "quantised",
            "Quantised models",
            cases["quantised"] | int8_networks,
            PORTABLE,
            quantised=True,
        ),
        Suite(
            "quantised",
            "Quantised MiniLM",
            named("models.hub", [f"minilm_int8_{length}" for length in LENGTHS]),
            PORTABLE,
            quantised=True,
        ),
        Suite(
            "transformers",
            "Transformers",
            named("models.hub", [*(f"minilm_{length}" for length in LENGTHS), "whisper_encoder"]),
            PORTABLE,
        ),
        Suite(
            "language",
            "A language model's token",
            named("models.language", ["language_int8"] if language else [], language),
            ["llama"],
            threads=(1, 2),
        ),
        Suite("ops", "TensorFlow's ops", named("models.ops", TENSORFLOW_OPS), ["tensorflow"]),
        Suite("ops", "ONNX's ops", named("models.ops", ONNX_OPS), ["onnxruntime"]),
        Suite(
            "sizes",
            "Sizes at run time",
            named("models.variants", SIZED),
            baseline=Baseline("fixed sizes", lambda free: replace(free, size_flags=[])),
        ),
        Suite(
            "layout",
            "Channels first",
            named("models.variants", ["mobilenet_v2_nchw", "resnet50_nchw"]),
            baseline=Baseline("NHWC", lambda first: Workload.load(first.folder / CHANNELS_LAST)),
        ),
        Suite(
            "crowded",
            "Two cores",
            named("standard", ["ds_cnn", "mobilenet_v2", "bert_mini", "train_mlp"]),
            baseline=Baseline("2 threads", lambda same: same, threads=2),
            threads=(8,),
            cores=2,
        ),
    ]
