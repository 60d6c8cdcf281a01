"""The compiled part of FOREL: move a sphere until it settles, then take its rows away.

Two shortcuts leave the result as it is. A sphere looks only at a shortlist of the rows within a
margin of its surface, until it has travelled that margin. And a row at a gap g from the surface
cannot cross it until the centre has travelled g, so it is not measured again before then.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core import lanes
from clusterlib.core.jit import inner_kernel, summing_kernel
from clusterlib.core.lanes import LANES
from clusterlib.methods.forel.pool import SLACK, Pool, drop_taken, list_near
from clusterlib.methods.squares import squares_of_rows

MOST_MOVES = 10_000  # a sphere always settles in exact arithmetic; this stops a loop of roundings
_BLOCK = 1024  # rows that stay in the cache from one loop to the next


class _Desk(NamedTuple):
    """Room to work in, which each sphere uses in turn."""

    listed: np.ndarray  # the rows on the shortlist
    due: np.ndarray  # for each, how far the centre will have travelled when it may cross
    places: np.ndarray  # the places in one block of the list that are due...
    rows: np.ndarray  # ...their rows...
    numbers: np.ndarray  # ...and a number for each
    start: np.ndarray  # where the sphere started
    pulls: np.ndarray  # the sum of weight × (row - start) inside it


@summing_kernel
def enclosing_radius(values: np.ndarray, weights: np.ndarray) -> float:
    """Return R0, the largest distance from a row to the mean."""
    width, largest = values.shape[1], 0.0
    rows, squares = np.arange(_BLOCK).astype(np.uint32), np.empty(_BLOCK)
    mean, pulls, weight = values[0].copy(), np.zeros(width), 0.0
    for first in range(0, len(values), _BLOCK):
        block = rows[: len(values) - first]
        weight += _add_pulls(values[first:], block, weights[first:], mean, pulls)
    for j in range(width):
        mean[j] += pulls[j] / weight
    for first in range(0, len(values), _BLOCK):
        block = rows[: len(values) - first]
        squares_of_rows(values[first:], block, mean, squares)
        largest = max(largest, _largest(squares[: len(block)]))
    return np.sqrt(largest)


@inner_kernel
def _add_pulls(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray, start: np.ndarray, pulls: np.ndarray
) -> float:
    """Add each ``weights[i] * (values[rows[i]] - start)`` to `pulls`; return the summed weight.

    Sums are taken from `start`, so that data far from zero loses no digits.
    """
    width, weight = len(start), 0.0
    for i in range(len(rows)):
        weight += weights[i]
    for j in range(0, width, LANES):  # lanes past the end of a row read the next, and are dropped
        total, origin = lanes.repeat(0.0), lanes.load_within(start, j)
        for i in range(len(rows)):
            total = total + weights[i] * (lanes.load_within(values, rows[i] * width + j) - origin)
        lanes.store_within(pulls, j, lanes.load_within(pulls, j) + total)
    return weight


@inner_kernel
def _review(
    values: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    sphere: int,
    centre: np.ndarray,
    radius: float,
    travelled: float,
    n_listed: int,
    desk: _Desk,
) -> tuple[int, float, int]:
    """Label the rows that are due as in or out. Return size and weight gained, and how many."""
    listed, due, places, rows, numbers, start, pulls = desk
    size, weight, n_measured = 0, 0.0, 0
    for block in range(0, n_listed, _BLOCK):
        n_due, n_crossed = 0, np.uint64(0)
        for first in range(block, min(block + _BLOCK, n_listed), LANES):
            is_due = lanes.bits(lanes.load(due, first) <= travelled)
            n_due = lanes.append_true(places, n_due, first, is_due, n_listed)
        for i in range(n_due):
            rows[i] = listed[places[i]]
        squares_of_rows(values, rows[:n_due], centre, numbers)
        for i in range(n_due):
            numbers[i] = np.sqrt(numbers[i]) - radius  # the gap, negative inside
        for i in range(n_due):  # gather those that crossed at the front of `places`
            due[places[i]] = (travelled + abs(numbers[i])) * (1 - SLACK) - SLACK * radius
            places[n_crossed] = i
            n_crossed += np.uint64((numbers[i] <= 0) != (labels[rows[i]] == sphere))
        for i in range(n_crossed):  # one that leaves pulls with a negative weight
            row, is_in = rows[places[i]], numbers[places[i]] <= 0
            labels[row] = (sphere + 1) * is_in - 1  # or -1, without a branch
            rows[i], numbers[i] = row, (2 * is_in - 1) * weights[row]
            size += 2 * is_in - 1
        weight += _add_pulls(values, rows[:n_crossed], numbers, start, pulls)
        n_measured += n_due
    return size, weight, n_measured


@inner_kernel
def _settle(
    values: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    sphere: int,
    centre: np.ndarray,
    radius: float,
    most_moves: int,
    pool: Pool,
    desk: _Desk,
    trail: np.ndarray,
) -> tuple[int, int, int]:
    """Move `centre` to the mean of the rows within `radius`, until they stop changing.

    Each row of `trail` receives a stop on the way: the centre, then the number of rows inside.
    Returns the number of moves, the length of the shortlist, and the work done.
    """
    width, start = len(centre), desk.start
    for j in range(width):
        start[j], desk.pulls[j] = centre[j], 0.0
    margin = radius / max(width, 2) if most_moves else 0.0  # 2 to 3 times the volume
    weight, size, moves, work, n_listed, travelled, renew_at = 0.0, 0, 0, 0, 0, 0.0, 0.0
    while True:
        if travelled >= renew_at and len(pool.tiles):
            n_kept = _keep_inside(desk, n_listed, labels, sphere)
            n_listed, spent = list_near(
                labels, pool, sphere, centre, travelled, radius + margin, desk.listed, n_kept
            )
            for place in range(n_kept, n_listed):
                desk.due[place] = 0.0
            work, renew_at = work + spent, travelled + margin
        elif travelled >= renew_at:
            n_listed = _list_all(values, pool.rows[: pool.size[0]], centre, radius, desk)
            work, renew_at = n_listed * (width + 4), np.inf
        n_gained, gained, n_measured = _review(
            values, weights, labels, sphere, centre, radius, travelled, n_listed, desk
        )
        size, weight, work = size + n_gained, weight + gained, work + 4 * n_measured * (width + 4)
        if moves < len(trail):
            for j in range(width):
                trail[moves, j] = centre[j]
            trail[moves, width] = size
        if moves >= most_moves:
            break
        lost = size == 0 or weight <= 0  # only by rounding: go back to the start, and stay
        if lost:
            most_moves = moves + 1
        step = 0.0
        for j in range(width):
            mean = start[j] + (0.0 if lost else desk.pulls[j] / weight)
            step += (mean - centre[j]) ** 2
            centre[j] = mean
        if step == 0:
            break
        travelled = (travelled + np.sqrt(step)) * (1 + SLACK)
        moves += 1
    return moves, n_listed, work


@inner_kernel
def _list_all(
    values: np.ndarray, rows: np.ndarray, centre: np.ndarray, radius: float, desk: _Desk
) -> int:
    """List all of `rows`, so that only those inside are due at once; return how many."""
    listed, due = desk.listed, desk.due
    squares_of_rows(values, rows, centre, due)
    for place in range(len(rows)):
        listed[place], due[place] = rows[place], np.sqrt(due[place]) * (1 - SLACK) - radius
    return len(rows)


@inner_kernel
def _keep_inside(desk: _Desk, n_listed: int, labels: np.ndarray, sphere: int) -> int:
    """Move the sphere's own rows to the front of the list, and count them."""
    listed, due, size = desk.listed, desk.due, 0
    for place in range(n_listed):
        row, at = listed[place], np.uint64(size)
        listed[at], due[at] = row, due[place]
        size += labels[row] == sphere
    return size


@inner_kernel
def _weigh(
    values: np.ndarray, weights: np.ndarray, rows: np.ndarray, centre: np.ndarray, room: np.ndarray
) -> tuple[float, float, float]:
    """Return the weight of `rows`, and their summed and largest distance from `centre`."""
    squares_of_rows(values, rows, centre, room)
    weight = cost = 0.0
    for i in range(len(rows)):
        weight, cost = weight + weights[rows[i]], cost + weights[rows[i]] * np.sqrt(room[i])
    return weight, cost, np.sqrt(_largest(room[: len(rows)]))


@inner_kernel
def _largest(squares: np.ndarray) -> float:
    largest = lanes.repeat(0.0)
    for first in range(0, len(squares), LANES):
        largest = lanes.maximum(largest, lanes.load_within(squares, first))
    return lanes.largest(largest)


@summing_kernel
def place_spheres(
    values: np.ndarray,
    weights: np.ndarray,
    pool: Pool,
    radius: float,
    queue: np.ndarray,
    centres: np.ndarray,
    tallies: np.ndarray,
    labels: np.ndarray,
    first: int,
    most_work: float,
    trail: np.ndarray,
) -> tuple[int, int]:
    """Start a sphere at each row in `queue` that is still free, from sphere number `first` on.

    An entry of -1 leaves that sphere where `centres` has it. Pauses after `most_work` operations.
    Returns the number of entries used, and of spheres so far.
    """
    room, width = len(pool.rows) + LANES, values.shape[1]
    desk = _Desk(
        listed=np.empty(room, np.uint32),
        due=np.empty(room),
        places=np.empty(_BLOCK + 2 * LANES, np.uint32),
        rows=np.empty(_BLOCK, np.uint32),
        numbers=np.empty(_BLOCK),
        start=np.empty(width),
        pulls=np.empty(width),
    )
    sphere, used, work = first, 0, 0
    while used < len(queue) and sphere < len(centres) and work <= most_work:
        start = queue[used]
        if start >= 0 and labels[start] >= 0:
            used += 1
            continue
        used += start < 0  # a sphere may drift off without its starting row, which then goes again
        centre = centres[sphere]
        for j in range(width if start >= 0 else 0):
            centre[j] = values[start, j]
        most_moves = MOST_MOVES if start >= 0 else 0
        moves, n_listed, spent = _settle(
            values, weights, labels, sphere, centre, radius, most_moves, pool, desk, trail
        )
        size = _keep_inside(desk, n_listed, labels, sphere)
        weight, cost, reach = _weigh(values, weights, desk.listed[:size], centre, desk.due)
        drop_taken(pool, labels)

        tally = tallies[sphere]
        tally["start"], tally["moves"], tally["work"] = start, moves, spent
        tally["size"], tally["weight"], tally["cost"], tally["reach"] = size, weight, cost, reach
        sphere, work = sphere + 1, work + spent + 1000
    return used, sphere
