"""The Gauss-Newton normal equations of a stretch of frames, and their banded solution."""

from typing import Protocol

import numpy as np
from scipy.linalg.lapack import dpbsv

from ..arrays import Floats, Indices
from .unknowns import State

_GROUP = 6  # scattered rows of one frame that are multiplied at once


class Equations:
    """Half the Hessian and gradient of a sum of squares, over T frames of N unknowns.

    Attributes:
        gradient: (T, N).
        diagonal: (T, N) adds to the diagonal of each frame's block.
        next_diagonal, second_diagonal: (T, N) between an unknown and itself one, and two, frames on.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        shape = len(state.frames), state.unknowns.count
        self.gradient = np.zeros(shape)
        self.diagonal = np.zeros(shape)
        self.next_diagonal = np.zeros(shape)
        self.second_diagonal = np.zeros(shape)
        self._jacobians: list[Floats] = []
        self._residuals: list[Floats] = []
        self._scattered: list[tuple[Indices, Floats, Floats]] = []
        self._steps: list[tuple[Floats, Floats]] = []

    def add(self, jacobian: Floats, residual: Floats) -> None:
        """M weighted residuals a frame, (T, M), and their (T, M, F) derivatives by freedom."""
        self._jacobians.append(self.state.unknowns.fold(jacobian, self.state.values))
        self._residuals.append(residual)

    def add_steps(self, before: Floats, after: Floats, residual: Floats) -> None:
        """(T, M) residuals of each step to the next frame; the last frame's must be zero.

        `before[t]` is step t's derivative at its first frame, and `after[t + 1]` at its second.
        """
        self.add(before, residual)
        self.add(after, np.roll(residual, 1, axis=0))
        self._steps.append((self._jacobians[-2], self._jacobians[-1]))

    def add_scattered(
        self, at: Indices, wrenches: Floats, moved_by: Floats, residual: Floats
    ) -> None:
        """K residuals at any frames, from (K, 6) weighted wrenches and (K, F) signed freedoms."""
        if len(at):
            jacobian = self.state.jacobian(wrenches[:, None], moved_by[:, None], at)
            folded = self.state.unknowns.fold(jacobian, self.state.values[at])
            self._scattered.append((at, folded[:, 0], residual))

    def blocks(self) -> tuple[Floats, Floats]:
        """Each frame's (T, N, N) Hessian block, less `diagonal`, and the whole (T, N) gradient."""
        count, size = self.gradient.shape
        # With the residuals as a last column, one product gives both.
        rows = np.empty((count, sum(r.shape[1] for r in self._residuals), size + 1))
        if self._residuals:
            np.concatenate(self._jacobians, axis=1, out=rows[..., :size])
            np.concatenate(self._residuals, axis=1, out=rows[..., size])
        products = rows[..., :size].swapaxes(1, 2) @ rows
        if self._scattered:
            at, jacobian, residual = map(np.concatenate, zip(*self._scattered, strict=True))
            order = np.argsort(at, kind="stable")
            at, loose = at[order], np.column_stack([jacobian, residual])[order]
            layers, slots = np.divmod(np.arange(len(at)) - np.searchsorted(at, at), _GROUP)
            for layer in range(layers.max() + 1):
                chosen = layers == layer
                frames, group = np.unique(at[chosen], return_inverse=True)
                rows = np.zeros((len(frames), _GROUP, size + 1))
                rows[group, slots[chosen]] = loose[chosen]
                products[frames] += rows[..., :size].swapaxes(1, 2) @ rows
        return products[..., :size], self.gradient + products[..., size]

    def solve(self) -> Floats:
        """The (T, N) step that minimises the sum, by LAPACK's banded Cholesky."""
        hessian, gradient = self.blocks()
        count, size = gradient.shape
        # Row c of a frame holds the 2N + 1 entries from the diagonal on. Read with rows of 2N,
        # each starts one place later, which lines them up as the frame's block and the next's.
        band = np.empty((count, size, 2 * size + 1))
        flat = band.reshape(count, -1)
        aligned = flat[:, : 2 * size * size].reshape(count, size, 2 * size)
        np.multiply(hessian, np.triu(np.ones((size, size))), out=aligned[..., :size])
        aligned[..., size:], flat[:, 2 * size * size :] = 0, 0
        for before, after in self._steps:
            aligned[:-1, :, size:] += before[:-1].swapaxes(1, 2) @ after[1:]
        band[..., 0] += self.diagonal
        band[..., size] += self.next_diagonal
        band[..., 2 * size] = self.second_diagonal
        _, step, failure = dpbsv(
            band.reshape(count * size, -1).T, -gradient.ravel(), lower=1, overwrite_ab=1
        )
        if failure:
            raise np.linalg.LinAlgError("the normal equations are not positive definite")
        return np.asarray(step).reshape(count, size)


class Term(Protocol):
    """Part of the sum of squares. Its arrays span the clip; `state.frames` indexes them."""

    def add_to(self, equations: Equations, state: State) -> None: ...
