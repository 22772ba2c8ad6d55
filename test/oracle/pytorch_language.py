"""Checks that examples/language gives PyTorch's greedy tokens.

Needs PyTorch, transformers, onnx and onnxscript, and `ingot` and `cc` on the path. It downloads the
model. The one argument is a folder to work in, whose export is kept for the next run.
"""

import subprocess
import sys
from pathlib import Path

import torch
import transformers

EXAMPLE = Path(__file__).parents[2] / "examples/language"
sys.path.append(str(EXAMPLE))
import export  # noqa: E402
import prompt  # noqa: E402

PROMPTS = ["What is a compiler?", "Name three rivers in Europe, and say where they end.", "Hi"]
STEPS = 48


def build(folder: Path) -> None:
    """With the commands of the example's README."""
    if not (folder / "vocabulary.txt").exists():
        subprocess.run([sys.executable, EXAMPLE / "export.py", "-o", folder], check=True)
    flags = ["--size", "length=1..256", "--size", "past=0..1024", "--state", "past_*=present_*"]
    for command in (
        ["ingot", "compile", "model.onnx", "--name", "language", *flags],
        ["cc", EXAMPLE / "generate.c", "-I.", "liblanguage.a", "-lm", "-lpthread", "-ogenerate"],
    ):
        subprocess.run(command, cwd=folder, check=True)


def generate(folder: Path, vocabulary: str, tokens: list[int]) -> str:
    command = ["./generate", vocabulary, str(STEPS), *map(str, tokens)]
    return subprocess.check_output(command, cwd=folder, text=True).removesuffix("\n")


def main() -> None:
    folder = Path(sys.argv[1])
    build(folder)
    model, tokenizer = export.load(export.MODEL), transformers.AutoTokenizer.from_pretrained(folder)
    # With this vocabulary the program prints its tokens' numbers.
    numbers = [text and b"%d " % token for token, text in enumerate(export.spell_tokens(tokenizer))]
    export.write_vocabulary(numbers, folder / "numbers.txt")

    for question in PROMPTS:
        tokens = prompt.encode(tokenizer, question)
        everything = model.generate(torch.tensor([tokens]), max_new_tokens=STEPS, do_sample=False)
        expected = [token for token in everything[0, len(tokens) :].tolist() if numbers[token]]
        actual = list(map(int, generate(folder, "numbers.txt", tokens).split()))
        assert actual == expected, f"{question}\n{actual}\n{expected}"
        answer = generate(folder, "vocabulary.txt", tokens)
        assert answer == tokenizer.decode(expected), answer
        print(f"{len(actual)} tokens agree: {question} {answer!r}")


if __name__ == "__main__":
    main()
