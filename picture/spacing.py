"""Keeps things out of each other's way."""

import numpy as np
from scipy.ndimage import maximum_filter

from graphfriends.model.arrays import Floats

CELL, CLEARANCE = 3, 22  # in pixels
BENDS = np.array([0, 0.1, -0.1, 0.2, -0.2, 0.35, -0.35])


def spaced(wanted: Floats, sizes: Floats) -> Floats:
    """Give each box in turn the free place that is nearest to its wanted centre."""
    halves = np.ceil(sizes / 2 / CELL).astype(int)
    margin = int(np.sqrt((2 * halves + 1).prod(1).sum())) + 4 * int(halves.max())
    origin = wanted.min(0) - margin * CELL
    centres = np.rint((wanted - origin) / CELL).astype(int)
    taken = np.zeros(centres.max(0) + margin, bool)
    for centre, half in zip(centres, halves, strict=True):
        reach, free = 0, np.empty((0, 2), int)
        while not len(free):
            corner = (centre - half - reach).clip(0)
            window = taken[*map(slice, corner, centre + half + reach + 1, strict=True)]
            is_blocked = maximum_filter(window, 2 * half + 1, mode="constant", cval=True)
            free, reach = np.argwhere(~is_blocked) + corner, 2 * reach + 8
        centre[:] = free[((free - centre) ** 2).sum(1).argmin()]
        taken[*map(slice, centre - half, centre + half + 1, strict=True)] = True
    places: Floats = centres * CELL + origin
    return places


def shelved(sizes: Floats, aspect: float) -> Floats:
    """Return each box's top left corner, in rows that together have about this aspect."""
    width = max(sizes[:, 0].max(), np.sqrt(sizes.prod(1).sum() * aspect))
    corners, x, y, tallest = np.empty_like(sizes), 0.0, 0.0, 0.0
    for corner, size in zip(corners, sizes, strict=True):
        if x + size[0] > width:
            x, y, tallest = 0, y + tallest, 0
        corner[:] = x, y
        x, tallest = x + size[0], max(tallest, size[1])
    return corners


def detour(start: Floats, end: Floats, others: Floats) -> Floats | None:
    """A line that runs through a third person reads as two friendships. Return the control point
    of a curve that keeps clear, or None for a straight line."""
    controls = (start + end) / 2 + BENDS[:, None] * (end - start)[::-1] * (1, -1)
    along = np.linspace(0.05, 0.95, 48)[:, None, None]
    curves = (1 - along) ** 2 * start + 2 * along * (1 - along) * controls + along**2 * end
    gaps = np.linalg.norm(curves[:, :, None] - others, axis=3).min((0, 2), initial=CLEARANCE)
    return controls[best] if (best := gaps.argmax()) else None
