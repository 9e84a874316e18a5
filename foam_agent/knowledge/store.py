"""The knowledge base on disk: one archive of JSON and FAISS indices, replaced whole or not at all."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import BaseModel, ValidationError

from foam_agent.files import write_atomically
from foam_agent.knowledge.commands import Command
from foam_agent.knowledge.embedding import Export, Vectors
from foam_agent.knowledge.lexicon import Lexicon
from foam_agent.knowledge.tutorial import Statistics, Tutorial
from foam_agent.knowledge.vocabulary import glossary_text
from foam_agent.openfoam.installation import Installation

FORMAT = 2
"""Raise this with any change to what a build stores."""

IndexName = Literal["structure", "details", "scripts", "commands"]
INDEX_NAMES: tuple[IndexName, ...] = get_args(IndexName)

_CATALOGUE = "catalogue.json"


class Catalogue(BaseModel, frozen=True):
    """Row i of the commands index is command i; of the other three, tutorial i."""

    tutorials: tuple[Tutorial, ...]
    scripts: tuple[str, ...]
    commands: tuple[Command, ...]
    statistics: Statistics
    lexicons: dict[IndexName, Lexicon]
    words: tuple[str, ...]
    """The terms of the tutorials' prose, which are never taken for slips of spelling."""
    export: Export


@dataclass(frozen=True)
class Store:
    catalogue: Catalogue
    indices: dict[IndexName, bytes]

    @classmethod
    def read(cls, path: Path) -> "Store | None":
        """None if it is missing or damaged."""
        try:
            with zipfile.ZipFile(path) as archive:
                catalogue = Catalogue.model_validate_json(archive.read(_CATALOGUE))
                return cls(catalogue, {name: archive.read(f"{name}.faiss") for name in INDEX_NAMES})
        except (FileNotFoundError, zipfile.BadZipFile, KeyError, ValidationError):
            return None

    def write(self, path: Path) -> None:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(_CATALOGUE, self.catalogue.model_dump_json())
            for name, index in self.indices.items():
                archive.writestr(f"{name}.faiss", index)
        write_atomically(path, content.getvalue())

    def similarities(self, name: IndexName, query: Vectors) -> Vectors:
        """The cosine between the query and each row of an index."""
        import faiss

        index = faiss.deserialize_index(np.frombuffer(self.indices[name], dtype=np.uint8))
        cosines, rows = index.search(query[np.newaxis], index.ntotal)
        return np.asarray(cosines[0][np.argsort(rows[0])], dtype=np.float32)


def serialised_index(vectors: Vectors) -> bytes:
    import faiss

    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    return bytes(faiss.serialize_index(index))


def store_path(installation: Installation, home: Path, embedding_model: str) -> Path:
    """Named for all that it was built from, so that runs with other settings never disturb it."""
    folders = sorted(str(path) for depth in ("*/*/", "*/*/*/") for path in installation.tutorials.glob(depth))
    sources = f"{FORMAT}|{embedding_model}|{glossary_text()}|{folders}"
    digest = hashlib.sha256(sources.encode(errors="replace")).hexdigest()[:12]
    return home / "knowledge" / f"{installation.fingerprint}-{digest}.zip"
