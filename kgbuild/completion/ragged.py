"""Lists of lists as flat arrays, so that a batch of questions takes no Python loop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def spans(starts: Ints, sizes: Ints, taken: Ints | int | None = None) -> tuple[Ints, Ints]:
    """Which span each position is in, and the positions: all of them, or at most `taken` of each, evenly spread."""
    counts = sizes if taken is None else np.minimum(sizes, taken)
    owners = np.repeat(np.arange(len(counts)), counts)
    offsets = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    if taken is not None:
        offsets = (offsets * (sizes / np.maximum(counts, 1))[owners]).astype(np.int64)
    return owners, starts[owners] + offsets


def ration(owners: Ints, sizes: Ints, allowance: int) -> Ints:
    """How much of each span to take, in proportion, so that each of the sorted owners gets about its allowance."""
    totals = np.bincount(owners, sizes)
    if totals.max(initial=0) <= allowance:
        return sizes
    # Whole numbers, counted from each owner's start, keep the choice independent of the rest of the batch.
    wanted = totals.astype(np.int64)
    ends = np.cumsum(sizes) - (np.cumsum(wanted) - wanted)[owners]
    total = np.maximum(wanted, allowance)[owners]
    shares: Ints = ends * allowance // total - (ends - sizes) * allowance // total
    return shares


def runs(keys: Ints) -> tuple[Ints, Ints]:
    """The start and size of each run of equal keys."""
    changes = np.ones(len(keys) + 1, bool)
    changes[1:-1] = keys[1:] != keys[:-1]
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:] - bounds[:-1]


def distinct(keys: Ints) -> Ints:
    """Sorted and without repeats; several times faster than `np.unique`, which hashes."""
    ordered = np.sort(keys)
    return ordered[runs(ordered)[0]]


def find(keys: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Where each wanted value is among sorted keys, and whether it is there at all."""
    if not len(keys):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), bool)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted


def values_at(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The values of sorted keys, and zeros for those that are missing."""
    places, found = find(keys, wanted)
    result = np.zeros((len(wanted), *values.shape[1:]), np.float32)
    result[found] = values[places[found]]
    return result


def between(keys: Ints, low: Ints, width: int = 1) -> tuple[Ints, Ints]:
    """The span of sorted keys from each `low` up to `low + width`."""
    starts = np.searchsorted(keys, low)
    return starts, np.searchsorted(keys, low + width) - starts


def best_first(owners: Ints, values: Floats) -> tuple[Ints, Ints]:
    """The order by owner and then by falling value, and the place of each of its items within the owner's."""
    bits = np.asarray(values, np.float32).view(np.int32).astype(np.int64)
    order = np.argsort((owners << 32) - np.where(bits < 0, -(bits & 0x7FFFFFFF), bits), kind="stable")
    starts, sizes = runs(owners[order])
    return order, np.arange(len(order)) - np.repeat(starts, sizes)


def best(owners: Ints, values: Floats, count: int) -> Ints:
    """The positions of each owner's `count` highest values."""
    order, places = best_first(owners, values)
    return order[places < count]


def sums(owners: Ints, values: Floats, count: int = 0) -> Floats:
    return np.bincount(owners, values, count).astype(float, copy=False)


def maxima(owners: Ints, values: Floats, count: int, initial: float = 0.0) -> Floats:
    result = np.full(count, initial, values.dtype)
    np.maximum.at(result, owners, values)
    return result


def means(owners: Ints, values: Floats, count: int) -> Floats:
    return np.bincount(owners, values, count) / np.maximum(np.bincount(owners, minlength=count), 1)


def log_sum_exp(owners: Ints, values: Floats, count: int) -> Floats:
    peaks = maxima(owners, values, count, -1e4)
    return peaks + np.log(np.maximum(np.bincount(owners, np.exp(values - peaks[owners]), count), 1))


def unit(vectors: Floats) -> NDArray[np.float32]:
    result: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return result.astype(np.float32, copy=False)


def blocks(count: int) -> list[slice]:
    """At least one slice, each short enough that work on its rows takes little memory."""
    return [slice(start, start + 2**14) for start in range(0, max(count, 1), 2**14)]
