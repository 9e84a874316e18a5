"""Texts as unit vectors: sentence-transformers builds the indices, and its ONNX twin reads the queries.

Importing torch takes several times as long as a small simulation, so a search avoids it where it can.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from foam_agent.errors import InstallationError

Vectors = NDArray[np.float32]

# Where a model has no export of its own, Hugging Face's transformers.js project keeps one.
_EXPORTER = "Xenova"
_EXPORT_FILE = "onnx/model.onnx"
_PROBES = (
    "Steady flow of air at 20 °C past a 3D body, Re=1e5",
    "heat",
    "a long and turbulent request " * 120,
)
_TOLERANCE = 1e-4


class Export(BaseModel, frozen=True):
    """An ONNX model that was seen to give the same vectors as the embedding model."""

    path: Path
    tokenizer: str
    longest: int


class OnnxEncoder:
    def __init__(self, export: Export) -> None:
        # Read when the library loads; without it, some builds report usage to their maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # For one short text, starting threads and optimising the graph cost more than they save.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(export.path, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_str(export.tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(export.longest)

    def query(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {one.name: np.array([given[one.name]], dtype=np.int64) for one in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


class TorchEncoder:
    def __init__(self, name: str, *, download: bool) -> None:
        self._name, self._download = name, download

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        try:
            return SentenceTransformer(self._name, device="cpu", local_files_only=not self._download)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InstallationError(
                f"Could not load the embedding model '{self._name}'. Set FOAM_AGENT_EMBEDDING_MODEL to a "
                f"model's name or folder, then run `foam-agent index`. The cause: {cause}"
            ) from error

    def documents(self, texts: Sequence[str]) -> Vectors:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = self._model.encode_document(list(rows), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)[[rows[text] for text in texts]]

    def query(self, text: str) -> Vectors:
        vector = self._model.encode_query(text, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vector, dtype=np.float32)

    def export(self) -> Export | None:
        """None where no export can be had, or it gives other vectors."""
        # A model with a prompt is of the large kind that pools differently: spare the download.
        if any(self._model.prompts.values()) or not (path := self._export_path()):
            return None
        tokenizer = self._model.tokenizer.backend_tokenizer.to_str()
        export = Export(path=path, tokenizer=tokenizer, longest=self._model.max_seq_length)
        twin = OnnxEncoder(export)
        pairs = ((twin.query(text), self.query(text)) for text in _PROBES)
        same = all(one.shape == other.shape and abs(one - other).max() < _TOLERANCE for one, other in pairs)
        return export if same else None

    def _export_path(self) -> Path | None:
        from huggingface_hub import hf_hub_download

        if Path(self._name).is_dir():
            own = Path(self._name, _EXPORT_FILE).absolute()
            return own if own.is_file() else None
        for repository in (self._name, f"{_EXPORTER}/{self._name.rpartition('/')[2]}"):
            try:
                return Path(hf_hub_download(repository, _EXPORT_FILE))
            except OSError:
                continue
        return None
