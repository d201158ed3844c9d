"""One step's quadratic programme, solved by a Riccati sweep with no global matrix."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ..arrays import Floats

_BINDING = 1e-4  # how much a change of design must open a redundant constraint to count


class Programme(NamedTuple):
    """Find the design's step p, and the joints' step q in each frame, with x = [1, p, q].

    Minimise the sum over frames of x'Hx / 2 + w d² / 2 + g d, where d is the next frame's q less
    this one's, subject to Cx = 0 in each frame.

    Attributes:
        costs: (T, 1 + P + n, 1 + P + n) H.
        stiffness, pull: (T - 1, n) w and g.
        constraints: (T, m, 1 + P + n) C.
        rank: How many of the m constraints are independent in q.
    """

    costs: Floats
    stiffness: Floats
    pull: Floats
    constraints: Floats
    rank: int


def solve_programme(programme: Programme) -> tuple[Floats, Floats]:
    """The (P,) and (T, n) steps. Raises `LinAlgError` where the costs have no minimum."""
    costs, stiffness, pull, constraints, rank = programme
    count = stiffness.shape[1]
    shared, joints = costs.shape[1] - count, np.arange(-count, 0)
    costs = costs.copy()
    for frames, sign in ((slice(None, -1), -1), (slice(1, None), 1)):
        costs[frames, joints, joints] += stiffness
        costs[frames, 0, shared:] += sign * pull
        costs[frames, shared:, 0] += sign * pull
    if not constraints.shape[1]:
        links = -stiffness[:, :, None] * np.eye(count)
        design, steps = _sweep(costs, links, np.zeros(shared - 1), np.eye(shared - 1))
        return design[1:], steps
    # In each frame q = Z [1, p, z], where z runs along the mechanism's freedoms.
    maps, conditions = eliminate(constraints, shared, rank)
    whole = np.zeros((len(maps), shared + count, maps.shape[2]))
    whole[:, :shared, :shared], whole[:, shared:] = np.eye(shared), maps
    costs = whole.swapaxes(1, 2) @ costs @ whole
    links = -(maps[1:] * stiffness[..., None]).swapaxes(1, 2) @ maps[:-1]
    costs[:-1, :shared] += links[:, :shared]
    costs[:-1, :, :shared] += links[:, :shared].swapaxes(1, 2)
    costs[1:, shared:, :shared] += links[:, shared:, :shared]
    costs[1:, :shared, shared:] += links[:, shared:, :shared].swapaxes(1, 2)
    allowed = allowed_designs(conditions, float(np.abs(constraints[..., 0]).max()))
    design, freedoms = _sweep(costs, links[:, shared:, shared:], *allowed)
    return design[1:], maps[..., :shared] @ design + (maps[..., shared:] @ freedoms[..., None])[
        ..., 0
    ]


def eliminate(constraints: Floats, shared: int, rank: int) -> tuple[Floats, Floats]:
    """(T, n, shared + n - rank) Z, and (T, m - rank, shared) what the redundant rows ask of [1, p].

    The redundant combinations are found anew in each frame: rows that are independent in one
    pose need not be in another.
    """
    left, strengths, right = np.linalg.svd(constraints[..., shared:])
    sides, right = left.swapaxes(1, 2) @ constraints[..., :shared], right.swapaxes(1, 2)
    strengths = strengths[:, :rank, None]
    inverses = strengths / (strengths**2 + 1e-14)
    following = -right[..., :rank] @ (sides[:, :rank] * inverses)
    return np.concatenate([following, right[..., rank:]], axis=2), sides[:, rank:]


def allowed_designs(conditions: Floats, gap: float) -> tuple[Floats, Floats]:
    """The (P,) step and (P, k) directions that keep redundant constraints redundant.

    A planar loop must stay planar, and a Bennett linkage keep its proportions. `gap` is how far
    the loops are open, which blurs the conditions.
    """
    frames, rows, shared = conditions.shape
    if not rows or shared == 1:
        return np.zeros(shared - 1), np.eye(shared - 1)
    stacked = conditions.reshape(-1, shared) / np.sqrt(frames)
    squares, ways = np.linalg.eigh(stacked[:, 1:].T @ stacked[:, 1:])
    binding = squares > (_BINDING + 10 * gap) ** 2
    amounts = stacked[:, 0] @ stacked[:, 1:] @ ways[:, binding] / squares[binding]
    return -ways[:, binding] @ amounts, ways[:, ~binding]


def _sweep(costs: Floats, links: Floats, offset: Floats, ways: Floats) -> tuple[Floats, Floats]:
    """[1, p] and (T, f) z, where (T - 1, f, f) `links` join each frame's z to the one before.

    The state is [1, p, z], of which [1, p] passes unchanged from frame to frame, and the control
    is the next z. Going backward, each cost-to-go takes in the best control as a function of the
    state; going forward, the controls are read off. `costs` is overwritten.
    """
    frames, size, shared = len(costs), costs.shape[1], len(offset) + 1
    # Only the rows of z are needed on the way. Those of [1, p] are summed at the end.
    rows = np.ascontiguousarray(costs[:, shared:])
    drives = np.zeros_like(rows)
    drives[1:, :, shared:] = links
    roots = np.empty((frames, size - shared, size - shared))
    for frame in range(frames - 1, -1, -1):
        row, drive = rows[frame], drives[frame]
        factor, failed = dpotrf(row[:, shared:], lower=1)
        if failed:
            raise np.linalg.LinAlgError("The cost-to-go is not positive definite.")
        roots[frame] = root = dtrtri(factor, lower=1, overwrite_c=1)[0]
        drive[:, :shared] = row[:, :shared]
        drives[frame] = drive = root @ drive
        if frame:
            rows[frame - 1] -= drive[:, shared:].T @ drive
    taken = drives[..., :shared].reshape(-1, shared)
    value = costs[:, :shared, :shared].sum(axis=0) - taken.T @ taken
    slope = ways.T @ (value[1:, 0] + value[1:, 1:] @ offset)
    design = np.r_[1.0, offset - ways @ np.linalg.solve(ways.T @ value[1:, 1:] @ ways, slope)]
    back = -roots.swapaxes(1, 2)
    steps = (back @ (drives[..., :shared] @ design)[..., None])[..., 0]
    gains = back @ drives[..., shared:]
    for frame in range(1, frames):
        steps[frame] += gains[frame] @ steps[frame - 1]
    return design, steps
