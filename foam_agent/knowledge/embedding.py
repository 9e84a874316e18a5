"""Texts as unit vectors, from a sentence-transformers model's ONNX export.

The library itself needs torch, which takes longer to import than a small simulation takes to run.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from foam_agent.errors import InstallationError

Vectors = NDArray[np.float32]
Pooling = Literal["mean", "cls", "lasttoken"]

_GRAPH = "onnx/model.onnx"
_OWNER = "sentence-transformers"
# The default model's graph is taken from the transformers.js project, whose export gives the same vectors.
_EXPORTED_BY = {f"{_OWNER}/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}
_STEPS = {"Transformer", "Pooling", "Normalize"}


class Export(BaseModel, frozen=True):
    """All that it takes to run a model, so that a search needs no connection."""

    path: Path
    tokenizer: str
    longest: int
    pooling: Pooling = "mean"
    lower_case: bool = False
    query_prompt: str = ""
    document_prompt: str = ""


class Encoder:
    def __init__(self, export: Export, *, for_many: bool = False) -> None:
        # Read when the library loads; without it, some builds report usage to their maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if not for_many:
            # For one short text, starting threads and optimising the graph cost more than they save.
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._export = export
        self._session = onnxruntime.InferenceSession(export.path, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(export.tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(export.longest)

    def query(self, text: str) -> Vectors:
        return self._vector(self._export.query_prompt + text)

    def documents(self, texts: Sequence[str]) -> Vectors:
        vectors = {text: self._vector(self._export.document_prompt + text) for text in set(texts)}
        return np.stack([vectors[text] for text in texts])

    def _vector(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text.lower() if self._export.lower_case else text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens.ids)),
        }
        inputs = {one.name: np.array([given[one.name]], dtype=np.int64) for one in self._session.get_inputs()}
        states = self._session.run(None, inputs)[0][0]
        pooled = {"mean": states.mean(axis=0), "cls": states[0], "lasttoken": states[-1]}[
            self._export.pooling
        ]
        return np.asarray(pooled / np.linalg.norm(pooled), dtype=np.float32)


def provide_export(model: str) -> Export:
    """Of a folder, or of a model on Hugging Face, which is downloaded."""
    try:
        if Path(model).is_dir():
            return _read_export(Path(model), Path(model).absolute() / _GRAPH)
        name = model if "/" in model else f"{_OWNER}/{model}"
        graph = _download(_EXPORTED_BY.get(name, name), f"{_GRAPH}*") / _GRAPH
        return _read_export(_download(name, "*.json"), graph)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InstallationError(
            f"Could not load the embedding model '{model}'. Set FOAM_AGENT_EMBEDDING_MODEL to the name or "
            f"folder of a model that has {_GRAPH}, then run `foam-agent index`. The cause: {cause}"
        ) from error


def _download(repository: str, files: str) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(repository, allow_patterns=files))


def _read_export(folder: Path, graph: Path) -> Export:
    """Raises ValueError for a model that would get other vectors here than in sentence-transformers."""

    def config(file: str | Path) -> Any:
        return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}

    if not graph.is_file():
        raise ValueError(f"it has no {_GRAPH}")
    steps = {step["type"].rpartition(".")[2]: step["path"] for step in config("modules.json")}
    if others := steps.keys() - _STEPS:
        raise ValueError(f"its step {min(others)} is not supported")
    text = config("sentence_bert_config.json")
    lengths = (
        config("tokenizer_config.json").get("model_max_length"),
        config("config.json").get("max_position_embeddings"),
    )
    prompts = config("config_sentence_transformers.json").get("prompts", {})
    return Export(
        path=graph,
        tokenizer=(folder / "tokenizer.json").read_text(encoding="utf-8"),
        longest=text.get("max_seq_length") or min(filter(None, lengths)),
        pooling=_pooling(config(Path(steps["Pooling"], "config.json"))) if "Pooling" in steps else "mean",
        lower_case=text.get("do_lower_case", False),
        query_prompt=prompts.get("query") or "",
        document_prompt=prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or "",
    )


def _pooling(config: dict[str, Any]) -> Pooling:
    """Older models have a switch for each mode, and newer ones name it."""
    switched = " and ".join(key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on)
    match config.get("pooling_mode", switched), config.get("include_prompt", True):
        case "mean" | "pooling_mode_mean_tokens", True:
            return "mean"
        case "cls" | "pooling_mode_cls_token", True:
            return "cls"
        case "lasttoken" | "pooling_mode_lasttoken", True:
            return "lasttoken"
    raise ValueError("its pooling is not the mean, the first or the last of all tokens")
