"""Sentence vectors by all-MiniLM-L6-v2. It needs the `embeddings` extra."""

import importlib
import math
from pathlib import Path
from typing import Any

from ...core.errors import EnvironmentFault, InputError

MODEL = "Xenova/all-MiniLM-L6-v2"
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""
FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 256
"""As in the original model, what follows is not read."""

Vector = list[float]


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise EnvironmentFault(
            f"comparing tasks by text needs {name}: pip install 'agentspoor[embeddings]'. "
            "Or use --by stars."
        ) from None


class Embedder:
    def __init__(self, folder: Path | None = None) -> None:
        """With no `folder`, the model comes from Hugging Face, once."""
        runtime, tokenizers = _library("onnxruntime"), _library("tokenizers")
        tokenizer, model = (folder / name if folder else _download(name) for name in FILES)
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
            self._session = runtime.InferenceSession(model, providers=["CPUExecutionProvider"])
        except Exception as error:
            cause = f"should hold {' and '.join(FILES)} of {MODEL} ({error})"
            raise InputError(cause, file=tokenizer.parent) from None
        self._truncation = tokenizers.Truncation(MAX_TOKENS)

    def embed(self, texts: list[str]) -> Vector:
        """The mean of the texts' vectors, with length 1."""
        vectors = [self._one(text) for text in texts]
        return _unit([math.fsum(values) for values in zip(*vectors, strict=True)])

    def _one(self, text: str) -> Vector:
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        inputs = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        states = self._session.run(None, inputs)[0][0]
        return _unit(states.mean(axis=0).tolist())


def cosine(a: Vector, b: Vector) -> float:
    return math.fsum(x * y for x, y in zip(a, b, strict=True))


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector) or 1.0
    return [value / length for value in vector]


def _download(name: str) -> Path:
    hub = _library("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(MODEL, name))
    except Exception as error:
        raise EnvironmentFault(
            f"{MODEL} could not be downloaded ({type(error).__name__}). "
            "Name a copy with --model-folder, or use --by stars."
        ) from error
