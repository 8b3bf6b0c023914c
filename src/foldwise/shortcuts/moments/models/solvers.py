"""Solving (gram + alpha I) coef = cross, for sets x alphas at once. NaN marks what cannot be trusted."""

from contextlib import suppress

import numpy as np
from scipy.linalg import lapack

from foldwise.data import Array
from foldwise.shortcuts.moments.sums.moments import nonzero

_MANY = 4  # alphas from which one reduction of a set's matrix beats a factorisation for each


def solve_shifted(gram: Array, cross: Array, alphas: Array, worst: float, worst_raw: float = 1e14) -> Array:
    """Sets x alphas x targets x features, from a `cross` of sets x features x targets.

    `worst` bounds the condition with the columns scaled alike, and `worst_raw` the condition as it is.
    """
    scaled, raw = conditions(gram, alphas, worst, worst_raw)
    trusted = (scaled <= worst) & (raw <= worst_raw)
    coef = np.full((len(gram), len(alphas), *cross.mT.shape[1:]), np.nan)
    # The reduction mixes the columns, so unlike a factorisation it suffers from their different scales.
    reducible = trusted & (raw <= worst)
    for at in np.flatnonzero(reducible.sum(axis=1) >= _MANY) if gram.shape[-1] > 8 else ():
        coef[at, reducible[at]] = _by_reduction(gram[at], cross[at], alphas[reducible[at]])
        trusted[at] &= ~reducible[at]
    for at in np.flatnonzero(trusted.any(axis=0)):
        sets = slice(None) if trusted[:, at].all() else trusted[:, at]
        coef[sets, at] = _directly(gram[sets], cross[sets], alphas[at])
    return coef


def conditions(gram: Array, alphas: Array, worst: float, worst_raw: float) -> tuple[Array, Array]:
    """Bounds on both conditions, as sets x alphas, from bounds on the eigenvalues of the correlations.

    They are made no tighter than it takes to pass, since each step costs more than the one before.
    """
    squares, width = diagonal(gram), gram.shape[-1]
    most, least = squares.max(axis=1, keepdims=True), squares.min(axis=1, keepdims=True)

    def bounds(low: Array | float, high: Array | float) -> tuple[Array, Array]:
        return (high * most + alphas) / (low * most + alphas), (high * most + alphas) / (low * least + alphas)

    def passes(scaled: Array, raw: Array) -> bool:
        return bool((scaled <= worst).all() and (raw <= worst_raw).all())

    if passes(*bounds(0, width)):
        return bounds(0, width)
    correlations = equilibrated(gram)[0]
    diagonal(correlations)[:] = 1
    if passes(*bounds(1e-3, width)):
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(correlations - 1e-3 * np.eye(width))
            return bounds(1e-3, width)
    eigenvalues = np.linalg.eigvalsh(correlations)
    return bounds(eigenvalues[:, :1].clip(0), eigenvalues[:, -1:])


def diagonal(matrices: Array) -> Array:
    """A view that can be written to."""
    return np.asarray(np.einsum("...ii->...i", matrices))


def equilibrated(gram: Array) -> tuple[Array, Array]:
    """The matrices scaled to a diagonal of 1 (or 0), and what each column was multiplied by."""
    scale = 1 / np.sqrt(nonzero(diagonal(gram)))
    scaled = gram * scale[..., :, None]
    scaled *= scale[..., None, :]
    return scaled, scale


def _directly(gram: Array, cross: Array, alpha: float) -> Array:
    shifted = gram.copy()
    diagonal(shifted)[:] += alpha
    squares = diagonal(shifted)
    if (squares.max(axis=1) <= 100 * squares.min(axis=1)).all():
        return np.linalg.solve(shifted, cross).mT
    shifted, scale = equilibrated(shifted)
    return np.asarray(np.linalg.solve(shifted, cross * scale[:, :, None]).mT * scale[:, None])


def _by_reduction(gram: Array, cross: Array, alphas: Array) -> Array:
    """Rotate the matrix to a tridiagonal one, a fraction of the work of finding its eigenvectors."""
    width, targets = cross.shape
    reflectors, middle, beside, tau, _ = lapack.dsytrd(gram, lower=1, lwork=8 * width)
    reflectors = np.asfortranarray(reflectors[1:, :-1])

    def rotate(columns: Array, transposed: str) -> Array:
        rest = lapack.dormqr("L", transposed, reflectors, tau, columns[1:], columns.shape[1])[0]
        return np.vstack([columns[:1], rest])

    # The systems of all alphas, end to end, are one tridiagonal system.
    *_, solved, _ = lapack.dptsv(
        (middle + alphas[:, None]).ravel(),
        np.tile(np.append(beside, 0), len(alphas))[:-1],
        np.tile(rotate(cross, "T"), (len(alphas), 1)),
    )
    columns = solved.reshape(len(alphas), width, targets).transpose(1, 0, 2).reshape(width, -1)
    return rotate(columns, "N").T.reshape(len(alphas), targets, width)
