"""The detector's last layers, and TFA's second stage, which fits them alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

COSINE_SCALE = 20
BACKGROUND = 0
STEPS, RATE = 120, 0.004
COPIED_RATE = 0.1  # of the rate; few regions must not undo what many taught a row
STIFFNESS = 3.0  # of the regressor, for the same reason


class Examples(NamedTuple):
    """Regions to learn from."""

    embeddings: np.ndarray  # NxD, at unit length
    labels: np.ndarray  # N
    deltas: np.ndarray  # Nx4: what would move each onto its object

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _with_ones(embeddings: np.ndarray) -> np.ndarray:
    return np.pad(embeddings, ((0, 0), (0, 1)), constant_values=1)


@dataclass(frozen=True)
class LastLayers:
    """A cosine classifier and a box regressor.

    Attributes:
        rows: CxD, one for each class, the background first.
        regressor: (D + 1)x4, the bias last.
    """

    rows: np.ndarray
    regressor: np.ndarray

    def chances(self, embeddings: np.ndarray) -> np.ndarray:
        odds = np.exp(COSINE_SCALE * embeddings @ _unit(self.rows).T)
        return odds / odds.sum(axis=1, keepdims=True)

    def deltas(self, embeddings: np.ndarray) -> np.ndarray:
        return _with_ones(embeddings) @ self.regressor

    def fitted(self, examples: Examples, seed: int = 0) -> "LastLayers":
        """Return layers fitted to `examples`. Rows are copied; new labels get random ones."""
        embeddings, labels, deltas = examples
        shape = max(0, labels.max() + 1 - len(self.rows)), self.rows.shape[1]
        novel = np.random.default_rng(seed).standard_normal(shape, np.float32)
        rows = _unit(np.vstack([self.rows, novel]))
        rates = np.full((len(rows), 1), RATE, np.float32)
        rates[: len(self.rows)] *= COPIED_RATE
        rows = _fit_rows(rows, rates, examples)
        objects = labels != BACKGROUND
        design = _with_ones(embeddings[objects])
        gram = design.T @ design + STIFFNESS * np.eye(design.shape[1], dtype=np.float32)
        change = np.linalg.solve(gram, design.T @ (deltas[objects] - design @ self.regressor))
        return LastLayers(rows, (self.regressor + change).astype(np.float32))


def _fit_rows(rows: np.ndarray, rates: np.ndarray, examples: Examples) -> np.ndarray:
    """Lower the cross-entropy with Adam, keeping each row at unit length."""
    embeddings, labels, _ = examples
    speed, spread = np.zeros_like(rows), np.zeros((len(rows), 1), np.float32)
    for step in range(1, STEPS + 1):
        surprise = LastLayers(rows, rows).chances(embeddings)
        surprise[np.arange(len(labels)), labels] -= 1
        slope = surprise.T @ embeddings
        slope -= rows * (slope * rows).sum(axis=1, keepdims=True)
        speed += 0.1 * (slope - speed)
        spread += 0.01 * (np.square(slope).mean(axis=1, keepdims=True) - spread)
        pace = rates * ((1 - step / STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step))
        rows = _unit(rows - pace * speed / (np.sqrt(spread) + 1e-6))
    return rows
