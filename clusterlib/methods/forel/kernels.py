"""The compiled part of FOREL: move a sphere until it settles, then take its rows away.

Two shortcuts leave the result as it is. A tree of boxes tells which rows a sphere could reach.
And a row at a gap g from the sphere's surface cannot cross it until the centre has travelled g,
so it is not measured again before then.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.jit import summing_kernel

SLACK = 1e-12  # each shortcut errs by this share on the safe side, which outweighs rounding
MOST_MOVES = 10_000  # a sphere always settles in exact arithmetic; this stops a loop of roundings


class Pool(NamedTuple):
    """The rows that no sphere has taken yet, in the leaves of a binary tree of boxes."""

    points: np.ndarray  # the rows that were free when the pool was made, neighbours side by side
    weights: np.ndarray
    numbers: np.ndarray  # their row numbers in the table
    rows: np.ndarray  # those of `points` that are still free, leaf after leaf
    starts: np.ndarray  # leaf i holds rows[starts[i]:stops[i]]
    stops: np.ndarray
    boxes: np.ndarray  # (node, 2, column): low and high corners; node i has children 2i and 2i + 1
    inside: np.ndarray  # along `rows`: whether the sphere holds the row
    due: np.ndarray  # along `rows`: the reading of `travelled` at which to measure the row again
    travelled: np.ndarray  # one number: the length of the centre's path, over all spheres


@summing_kernel
def distance(points: np.ndarray, row: int, centre: np.ndarray) -> float:
    """Return the distance from one row of `points` to `centre`."""
    total = 0.0
    for j in range(len(centre)):
        total += (points[row, j] - centre[j]) ** 2
    return np.sqrt(total)


@summing_kernel
def farthest(values: np.ndarray, centre: np.ndarray) -> float:
    """Return the largest distance from a row to `centre`."""
    largest = 0.0
    for row in range(len(values)):
        largest = max(largest, distance(values, row, centre))
    return largest


@summing_kernel
def leaves_near(boxes: np.ndarray, centre: np.ndarray, reach: float, found: np.ndarray) -> int:
    """List in `found` the leaves whose boxes come within `reach` of `centre`; return how many."""
    n_leaves, n_found, node = len(found), 0, 1
    while node > 0:
        gap = 0.0
        for j in range(len(centre)):
            gap += max(boxes[node, 0, j] - centre[j], centre[j] - boxes[node, 1, j], 0.0) ** 2
        if np.sqrt(gap) <= reach * (1 + SLACK):
            if node < n_leaves:
                node *= 2
                continue
            found[n_found] = node - n_leaves
            n_found += 1
        while node % 2 == 1:  # climb to the next branch that is still to be visited
            node //= 2
        if node > 0:
            node += 1
    return n_found


@summing_kernel
def settle(
    pool: Pool,
    centre: np.ndarray,
    radius: float,
    most_moves: int,
    leaves: np.ndarray,
    trail: np.ndarray,
) -> tuple[int, int, int]:
    """Move `centre` to the mean of the rows within `radius`, until they stop changing.

    Each row of `trail` receives a stop on the way: the centre, then the number of rows inside.
    Returns the number of moves, the number of `leaves` that may hold those rows, and the work done.
    """
    points, weights, _, rows, starts, stops, boxes, inside, due, travelled = pool
    width = len(centre)
    origin = centre.copy()  # sums are taken from here, so that data far from zero loses no digits
    total = np.zeros(width)
    weight, n_inside, moves, step, work = 0.0, 0, 0, 0.0, 0
    while True:
        now = travelled[0]
        n_leaves = leaves_near(boxes, centre, radius + step, leaves)  # and the rows left behind
        for leaf in leaves[:n_leaves]:
            work += np.intp(stops[leaf] - starts[leaf]) + 4 * width
            for place in range(starts[leaf], stops[leaf]):
                if due[place] > now:
                    continue
                row = rows[place]
                away = distance(points, row, centre)
                due[place] = now + abs(away - radius) - SLACK * away
                work += width
                if (away <= radius) != inside[place]:
                    inside[place] = away <= radius
                    sign = 1 if away <= radius else -1
                    change = sign * weights[row]
                    n_inside += sign
                    weight += change
                    for j in range(width):
                        total[j] += change * (points[row, j] - origin[j])
        if moves < len(trail):
            for j in range(width):
                trail[moves, j] = centre[j]
            trail[moves, width] = n_inside
        if moves >= most_moves:
            break
        lost = n_inside == 0 or weight <= 0  # only by rounding: go back to the start, and stay
        if lost:
            most_moves = moves + 1
        step = 0.0
        for j in range(width):
            mean = origin[j] + (0.0 if lost else total[j] / weight)
            step += (mean - centre[j]) ** 2
            centre[j] = mean
        if step == 0:
            break
        step = np.sqrt(step)
        travelled[0] = (now + step) * (1 + SLACK)
        moves += 1
    return moves, n_leaves, work


@summing_kernel
def place_spheres(
    values: np.ndarray,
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

    An entry of -1 leaves that sphere where `centres` has it. Stops after `most_work`, or when
    `centres` is full. Returns the number of entries used, and of spheres so far.
    """
    points, weights, numbers, rows, starts, stops, _, inside, due, travelled = pool
    leaves = np.empty(len(starts), np.intp)
    sphere, used, work = first, 0, 0
    while used < len(queue) and sphere < len(centres) and work <= most_work:
        start = queue[used]
        used += 1
        if start >= 0 and labels[start] >= 0:
            continue
        centre = centres[sphere]
        if start >= 0:
            for j in range(len(centre)):
                centre[j] = values[start, j]
        jump = distance(centres, max(sphere - 1, 0), centre)
        travelled[0] = (travelled[0] + jump) * (1 + SLACK)
        most_moves = MOST_MOVES if start >= 0 else 0
        moves, n_leaves, spent = settle(pool, centre, radius, most_moves, leaves, trail)
        work += spent + len(centre)

        size, weight, cost, reach = 0, 0.0, 0.0, 0.0
        for leaf in leaves[:n_leaves]:
            kept = starts[leaf]
            for place in range(starts[leaf], stops[leaf]):
                row = rows[place]
                if inside[place]:
                    inside[place], labels[numbers[row]] = False, sphere
                    away = distance(points, row, centre)
                    size += 1
                    weight += weights[row]
                    cost += weights[row] * away
                    reach = max(reach, away)
                else:
                    rows[kept], due[kept] = row, due[place]
                    kept += np.uintp(1)
            stops[leaf] = kept
        tally = tallies[sphere]
        tally["start"], tally["moves"], tally["size"] = start, moves, size
        tally["weight"], tally["cost"], tally["reach"] = weight, cost, reach
        tally["work"] = spent
        sphere += 1
    return used, sphere
