"""Lists of labels of different lengths, held as the rows of one array. -1 fills the end of a short row."""

from collections.abc import Sequence

import numpy as np

from foam_agent.openfoam.arrays import Labels


def packed(rows: Labels) -> Labels:
    """With the gaps moved to the end of each row."""
    rows = np.take_along_axis(rows, np.argsort(rows < 0, axis=1, kind="stable"), axis=1)
    return rows[:, : (rows >= 0).sum(axis=1).max(initial=1)]


def stacked(blocks: Sequence[Labels]) -> Labels:
    width = max(block.shape[1] for block in blocks)
    return np.vstack(
        [np.pad(block, ((0, 0), (0, width - block.shape[1])), constant_values=-1) for block in blocks]
    )


def relabelled(rows: Labels, labels: Labels) -> Labels:
    return np.asarray(np.append(labels, -1)[rows])


def following(rows: Labels) -> Labels:
    """For each label, the next one round its row."""
    counts = np.maximum((rows >= 0).sum(axis=1, keepdims=True), 1)
    return np.where(rows < 0, -1, np.take_along_axis(rows, (np.arange(rows.shape[1]) + 1) % counts, axis=1))


def turned_over(rows: Labels) -> Labels:
    """Each row runs the other way round, from the same start."""
    counts = (rows >= 0).sum(axis=1, keepdims=True)
    return np.where(rows < 0, -1, np.take_along_axis(rows, -np.arange(rows.shape[1]) % counts, axis=1))


def positions(keys: Labels, wanted: Labels) -> Labels:
    """Where each wanted key is among the keys, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    order = np.argsort(keys)
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)


def chains(groups: Labels, starts: Labels, ends: Labels) -> tuple[Labels, Labels]:
    """Joins each group's links end to start. Gives each chain's links, and its last one (-1 in a ring)."""
    groups, span = np.unique(groups, return_inverse=True)[1], max(starts.max(), ends.max()) + 1
    onward = positions(groups * span + starts, groups * span + ends)
    heads = np.flatnonzero(np.bincount(onward + 1, minlength=len(groups) + 1)[1:] == 0)
    any_link = np.empty(groups.max() + 1, dtype=np.int64)
    any_link[groups] = np.arange(len(groups))
    rings = np.delete(any_link, groups[heads])
    columns = [np.r_[heads, rings]]
    while (columns[-1] >= 0).any():
        step = relabelled(columns[-1], onward)
        columns.append(np.where(step == columns[0], -1, step))
    links = np.column_stack(columns[:-1])
    last = links[np.arange(len(links)), (links >= 0).sum(axis=1) - 1]
    last[len(heads) :] = -1
    return links, last
