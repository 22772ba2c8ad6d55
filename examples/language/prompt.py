"""Prints the tokens of a prompt. For a chat model, they are a user's turn."""

import argparse
from typing import Any

import transformers


def encode(tokenizer: Any, text: str) -> list[int]:
    if tokenizer.chat_template:
        turns = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    return list(tokenizer(text).input_ids)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="what export.py wrote")
    parser.add_argument("text")
    options = parser.parse_args()
    print(*encode(transformers.AutoTokenizer.from_pretrained(options.folder), options.text))
