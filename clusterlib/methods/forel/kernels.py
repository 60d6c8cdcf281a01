"""The compiled part of FOREL: move a sphere until it settles, then take its rows away.

The rows lie in tiles of 64, column by column, so that a tile is measured with vector instructions.
Two shortcuts leave the result as it is. A tree of boxes tells which tiles a sphere could reach.
And if a tile's rows are all a gap g from the sphere's surface, none can cross it until the centre
has travelled g, so the tile is not measured again before then.
"""

from typing import NamedTuple

import numpy as np

from clusterlib.core.jit import summing_kernel

TILE = 64
SLACK = 1e-12  # each shortcut errs by this share on the safe side, which outweighs rounding
FAR = np.float64(np.inf).view(np.int64)
MOST_MOVES = 10_000  # a sphere always settles in exact arithmetic; this stops a loop of roundings


class Pool(NamedTuple):
    """Rows in tiles, for the spheres to take."""

    tiles: np.ndarray  # (tile, column, slot)
    numbers: np.ndarray  # (tile, slot): the row's number in the table
    weights: np.ndarray  # (tile, slot): zero for a row that is taken, and for an empty slot
    inside: np.ndarray  # (tile, slot): whether the moving sphere holds the row
    n_inside: np.ndarray  # (tile,)
    due: np.ndarray  # (tile,): the reading of `travelled` at which to measure it again
    travelled: np.ndarray  # one number: the length of the centre's path, over all spheres
    boxes: np.ndarray  # (node, 2, column): corners; node i has children 2i and 2i + 1; may be empty


@summing_kernel
def enclosing_radius(values: np.ndarray, weights: np.ndarray) -> float:
    """Return R0, the largest distance from a row to the mean."""
    mean, weight, largest = np.zeros(values.shape[1]), 0.0, 0.0
    for row in range(len(values)):
        weight += weights[row]
    if len(mean) >= 4:
        for row in range(len(values)):
            for j in range(len(mean)):
                mean[j] += weights[row] * (values[row, j] - values[0, j])
    else:  # such rows are too short for vector instructions
        for j in range(len(mean)):
            part = 0.0
            for row in range(len(values)):
                part += weights[row] * (values[row, j] - values[0, j])
            mean[j] = part
    for j in range(len(mean)):
        mean[j] = values[0, j] + mean[j] / weight
    for row in range(len(values)):
        squared = 0.0
        for j in range(len(mean)):
            squared += (values[row, j] - mean[j]) ** 2
        largest = max(largest, squared)
    return np.sqrt(largest)


@summing_kernel
def fill_tiles(values: np.ndarray, weights: np.ndarray, pool: Pool) -> None:
    """Copy in the rows that ``pool.numbers`` names; -1 is an empty slot."""
    tiles, numbers, slot_weights = pool.tiles, pool.numbers, pool.weights
    for tile in range(len(tiles)):
        for slot in range(TILE):
            row = np.uint32(max(numbers[tile, slot], 0))
            slot_weights[tile, slot] = weights[row] if numbers[tile, slot] >= 0 else 0.0
            for j in range(values.shape[1]):
                tiles[tile, j, slot] = values[row, j]


@summing_kernel
def _measure(tiles: np.ndarray, tile: int, centre: np.ndarray, squared: np.ndarray) -> None:
    for slot in range(TILE):
        squared[slot] = 0.0
    for j in range(len(centre)):
        at = centre[j]
        for slot in range(TILE):
            squared[slot] += (tiles[tile, j, slot] - at) ** 2


@summing_kernel
def _tiles_near(boxes: np.ndarray, centre: np.ndarray, reach: float, near: np.ndarray) -> int:
    """List in `near` the tiles whose boxes come within `reach` of `centre`; return how many."""
    first_leaf, n_near, node = len(boxes) // 2, 0, 1
    while node > 0:
        gap = 0.0
        for j in range(len(centre)):
            gap += max(boxes[node, 0, j] - centre[j], centre[j] - boxes[node, 1, j], 0.0) ** 2
        if gap < np.inf and np.sqrt(gap) <= reach * (1 + SLACK):
            if node < first_leaf:
                node *= 2
                continue
            near[n_near] = node - first_leaf
            n_near += 1
        while node % 2 == 1:  # climb to the next branch that is still to be visited
            node //= 2
        if node > 0:
            node += 1
    return n_near


@summing_kernel
def _settle(
    pool: Pool,
    centre: np.ndarray,
    radius: float,
    most_moves: int,
    near: np.ndarray,
    trail: np.ndarray,
) -> tuple[int, int, int]:
    """Move `centre` to the mean of the rows within `radius`, until they stop changing.

    Each row of `trail` receives a stop on the way: the centre, then the number of rows inside.
    Returns the number of moves, the number of tiles `near` the sphere, and the work done.
    """
    tiles, _, weights, inside, n_inside, due, travelled, boxes = pool
    _, width, n_slots = tiles.shape  # a loop of constant length would be unrolled, not vectorised
    limit = radius * radius
    origin = centre.copy()  # sums are taken from here, so that data far from zero loses no digits
    total, squared, change = np.zeros(width), np.empty(TILE), np.empty(TILE)
    weight, size, moves, step, work = 0.0, 0, 0, 0.0, 0
    while True:
        now = travelled[0]
        # Reaching a step further finds the rows that the sphere has just left behind.
        n_near = _tiles_near(boxes, centre, radius + step, near) if len(boxes) else len(tiles)
        work += n_near * (1 + 16 * width * (len(boxes) > 0))
        for place in range(n_near):
            tile = near[place]
            if due[tile] > now:
                continue
            _measure(tiles, tile, centre, squared)
            work += TILE * (width + 4)
            n_changed, count, least = 0, 0, FAR
            for slot in range(n_slots):
                is_free = weights[tile, slot] > 0
                was_in, is_in = inside[tile, slot], is_free & (squared[slot] <= limit)
                inside[tile, slot] = is_in
                change[slot] = weights[tile, slot] * (np.float64(is_in) - np.float64(was_in))
                # Positive floats sort like their bits, whose minimum vector instructions can find.
                gap = np.float64(abs(squared[slot] - limit)).view(np.int64)
                least = min(least, gap if is_free else FAR)
                n_changed += is_in != was_in
                count += is_in
            least_gap = np.int64(least).view(np.float64)
            due[tile] = now + np.sqrt(limit + least_gap) * (1 - SLACK) - radius
            if n_changed > 0:
                size += count - n_inside[tile]
                n_inside[tile] = count
                for slot in range(n_slots):
                    weight += change[slot]
                for j in range(width):
                    at, part = origin[j], 0.0
                    for slot in range(TILE):
                        part += change[slot] * (tiles[tile, j, slot] - at)
                    total[j] += part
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
            mean = origin[j] + (0.0 if lost else total[j] / weight)
            step += (mean - centre[j]) ** 2
            centre[j] = mean
        if step == 0:
            break
        step = np.sqrt(step)
        travelled[0] = (now + step) * (1 + SLACK)
        moves += 1
    return moves, n_near, work


@summing_kernel
def _take(
    pool: Pool, centre: np.ndarray, near: np.ndarray, labels: np.ndarray, sphere: int
) -> tuple[int, float, float, float]:
    """Label and remove the rows inside; return their number, weight, cost and largest distance."""
    tiles, numbers, weights, inside, n_inside = pool[:5]
    squared, slots = np.empty(TILE), np.empty(TILE, np.uint8)
    size, weight, cost, reach = 0, 0.0, 0.0, 0.0
    for tile in near:
        if n_inside[tile] == 0:
            continue
        _measure(tiles, tile, centre, squared)
        count = np.uint64(0)
        for slot in range(TILE):  # listing them first avoids a branch that cannot be predicted
            slots[count] = slot
            count += np.uint64(inside[tile, slot])
        for member in range(count):
            slot = slots[member]
            away = np.sqrt(squared[slot])
            weight += weights[tile, slot]
            cost += weights[tile, slot] * away
            reach = max(reach, away)
            labels[np.uint32(numbers[tile, slot])] = sphere
            weights[tile, slot], inside[tile, slot] = 0.0, False
        size += n_inside[tile]
        n_inside[tile] = 0
    return size, weight, cost, reach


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

    An entry of -1 leaves that sphere where `centres` has it. Pauses after `most_work` operations.
    Returns the number of entries used, and of spheres so far.
    """
    near = np.arange(len(pool.tiles))
    sphere, used, work = first, 0, 0
    while used < len(queue) and sphere < len(centres) and work <= most_work:
        start = queue[used]
        if start >= 0 and labels[start] >= 0:
            used += 1
            continue
        used += start < 0  # a sphere may drift off without its starting row, which then goes again
        centre, jump = centres[sphere], 0.0
        for j in range(len(centre)):
            if start >= 0:
                centre[j] = values[start, j]
            jump += (centre[j] - centres[max(sphere - 1, 0), j]) ** 2
        pool.travelled[0] = (pool.travelled[0] + np.sqrt(jump)) * (1 + SLACK)
        most_moves = MOST_MOVES if start >= 0 else 0
        moves, n_near, spent = _settle(pool, centre, radius, most_moves, near, trail)
        size, weight, cost, reach = _take(pool, centre, near[:n_near], labels, sphere)

        tally = tallies[sphere]
        tally["start"], tally["moves"], tally["work"] = start, moves, spent
        tally["size"], tally["weight"], tally["cost"], tally["reach"] = size, weight, cost, reach
        sphere, work = sphere + 1, work + spent + 1000
    return used, sphere
