"""word2vec, trained on the training split's own text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from docgraph.errors import ConfigError
from docgraph.features.terms import CommonTerms, hashed, terms
from docgraph.storage.shelf import Shelf

_BYTES_A_WORD = 64


@dataclass(frozen=True)
class Word2VecSettings:
    """Word vectors for the text of each region.

    Args:
        width: Size of a word's vector.
        vocabulary: The most frequent words to keep.
        epochs: Passes over the training text.
    """

    width: int = 64
    vocabulary: int = 10000
    epochs: int = 10

    def __post_init__(self) -> None:
        if min(self.width, self.vocabulary, self.epochs) < 1:
            raise ConfigError("Each setting of model.word2vec must be at least 1.")


class WordVectors:
    def __init__(self, words: Sequence[int], vectors: np.ndarray) -> None:
        """`words` are hashed."""
        self.rows = {word: row for row, word in enumerate(words)}
        self.vectors = vectors

    @classmethod
    def train(cls, settings: Word2VecSettings, texts: Sequence[str]) -> Self:
        from gensim.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec

        sentences, counts = (
            Shelf[list[str]](lambda words: _BYTES_A_WORD * len(words)),
            CommonTerms(),
        )
        for words in map(terms, texts):
            counts.add(words, settings.vocabulary)
            # gensim passes over the end of a longer sentence without a word.
            for start in range(0, len(words), MAX_WORDS_IN_BATCH):
                sentences.put(words[start : start + MAX_WORDS_IN_BATCH])
        kept = {word: n for word, n in counts.most_common(settings.vocabulary) if n > 1}
        if len(kept) < 2:
            return cls([], np.zeros((0, settings.width), np.float32))
        # One worker, so that every run, and every rank of a run, gets the same vectors.
        model = Word2Vec(vector_size=settings.width, min_count=1, sg=1, workers=1, seed=0)
        model.build_vocab_from_freq(kept)
        model.train(sentences, total_examples=len(sentences), epochs=settings.epochs)
        return cls(list(map(hashed, model.wv.index_to_key)), model.wv.vectors)

    def mean(self, text: str) -> np.ndarray:
        rows = [self.rows[word] for word in map(hashed, terms(text)) if word in self.rows]
        return self.vectors[rows].sum(0) / np.float32(max(len(rows), 1))

    def sequence(self, text: str) -> list[int]:
        """Each word's row. The row after the last stands for an unknown word, and for no text."""
        unknown = len(self.rows)
        return [self.rows.get(word, unknown) for word in map(hashed, terms(text))] or [unknown]

    def save(self, folder: Path) -> None:
        arrays = {"words": np.array(list(self.rows), np.int64), "vectors": self.vectors}
        safetensors.numpy.save_file(arrays, folder / "word2vec.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = safetensors.numpy.load_file(folder / "word2vec.safetensors")
        return cls(arrays["words"].tolist(), arrays["vectors"])
