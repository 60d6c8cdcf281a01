"""A table's rows on a plane, and a panel that shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import offset_copy

from clusterlib.plot.components import Components
from clusterlib.plot.style import INK, colour, draw_line, draw_points, marker, plain, point_size
from clusterlib.scenes.curve import short_number

if TYPE_CHECKING:
    from clusterlib.core.table import Table

MOST_POINTS = 2000


class Projection:
    """Where each row is drawn.

    Attributes
    ----------
    rows : ndarray
        The rows that are drawn: all of them, or a seeded sample of a large table.
    values : ndarray
        Those rows of the table.
    xy : ndarray of shape (len(rows), 2)
        Their places on the plane.
    exact : bool
        Whether the plane is the data itself, so that distances and borders on it are true.
    note : str
        What the picture leaves out, in words.
    """

    def __init__(
        self, table: Table, metric: str = "euclidean", columns: Any = None, coordinates: Any = None
    ) -> None:
        self.ax: Any = None
        self._table = table
        count, width = table.values.shape
        self.rows = np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
        self.values = table.values[self.rows]
        self._places: np.ndarray | None = None
        self._components: Components | None = None
        self._to_scale = True
        self._is_map = metric == "haversine" and columns is None and coordinates is None
        self.names, self.note = ["x", "y"], ""
        if coordinates is not None:
            self._place(coordinates)
        elif metric == "precomputed":
            self._unfold_distances()
        elif columns is not None or (width <= 2 and table.schema.kind == "numeric"):
            usual = [1, 0] if self._is_map else range(width)
            self._choose(usual if columns is None else columns)
        else:
            self._find_components()
        self.exact = width == 2 and self._places is None and self._components is None
        self.xy = self.of_rows(self.rows)
        if len(self.rows) < count:
            sample = f"a sample of {len(self.rows):,} of {count:,} rows"
            self.note = f"{self.note}; {sample}" if self.note else sample

    def _place(self, coordinates: Any) -> None:
        places = np.asarray(coordinates, dtype=float)
        if places.shape != (len(self._table.all_values), 2):
            raise ValueError(
                f"coordinates needs two numbers for each row, but its shape is {places.shape}."
            )
        self._places = places[self._table.rows]
        self.names = list(getattr(coordinates, "columns", self.names))

    def _unfold_distances(self) -> None:
        """Classical scaling on a few hundred landmarks, with every row placed by them."""
        landmarks = self.rows[:: len(self.rows) // 300 + 1]
        squares = self._table.values[:, landmarks] ** 2
        among = squares[landmarks]
        centred = among - among.mean(axis=0) - among.mean(axis=1)[:, None] + among.mean()
        sizes, directions = _two_largest(-centred / 2)
        lengths = np.sqrt(np.where(sizes > 1e-9 * sizes[0], sizes, np.inf))
        self._places = (among.mean(axis=0) - squares) @ directions / (2 * lengths)
        self.names, self.note = ["direction 1", "direction 2"], "a flat map of the distances"

    def _choose(self, columns: Any) -> None:
        names, width = list(self._table.schema.names), self.values.shape[1]
        for column in columns:
            if column not in names and column not in range(width):
                raise ValueError(f"There is no column {column!r} to draw.")
        self._pair = [names.index(c) if c in names else c for c in columns]
        if len(set(self._pair)) != min(width, 2):
            raise ValueError(f"columns needs two different columns, not {columns!r}.")
        self.names = [*(_axis_name(names[column]) for column in self._pair), ""][:2]
        self._to_scale = width == 2
        self.note = f"2 of {width} columns" if width > 2 else ""

    def _find_components(self) -> None:
        schema = self._table.schema
        is_categorical = [known is not None for known in schema.categories]
        self._components = Components(self.values, is_categorical, schema.kind != "numeric")
        share = self._components.shares.sum()
        self.names = ["principal component 1", "principal component 2"]
        self.note = f"PCA of {len(schema.names)} columns, with {share:.0%} of their variance"

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the places of points given in the table's columns, as an array of pairs."""
        points = np.atleast_2d(points)
        if self._components is not None:
            return self._components(points)
        return np.column_stack([points[:, self._pair], np.zeros(len(points))])[:, :2]

    def of_rows(self, rows: Any) -> np.ndarray:
        """Return the places of any rows of the table, drawn or not."""
        rows = np.atleast_1d(rows)
        return self(self._table.values[rows]) if self._places is None else self._places[rows]

    def lift(self, places: np.ndarray) -> np.ndarray:
        """Return points in the table's columns that would be drawn at these places."""
        if self._components is not None:
            return self._components.lift(places)
        points = np.tile(self.values.mean(axis=0), (len(places), 1))
        points[:, self._pair] = places[:, : len(self._pair)]
        return points

    @property
    def is_shown(self) -> bool:
        """Whether a panel shows the plane."""
        return self.ax is not None

    def show(self, ax: Axes, *, around: np.ndarray | None = None, pad: float = 0.06) -> Axes:
        """Show the plane in ``ax``, with room for the rows and the places ``around``."""
        self.ax = ax
        xy = self.xy if around is None else np.vstack([self.xy, around])
        low, high = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)
        span = np.where(high > low, high - low, (high - low).max() or 1) * (1 + 2 * pad)
        if self._to_scale:  # so that circles are round and the nearest centre looks nearest
            size = np.array(ax.bbox.size)
            if self._is_map:  # away from the equator, a degree of longitude is shorter
                size[0] /= max(np.cos(np.radians((low[1] + high[1]) / 2)), 0.2)
            span = size * (span / size).max()
        xlim, ylim = (low + high)[:, None] / 2 + np.outer(span, [-0.5, 0.5])
        across, up = (plain(name, 36) for name in self.names)
        ax.set(xlim=xlim, ylim=ylim, ylabel=up)
        if self.note:
            brief = across.replace("principal component", "PC")
            ax.set_xlabel(f"{brief}  ({self.note})", size=8.5)
        else:
            ax.set_xlabel(across)
        if np.abs(xy).max() >= 1e4 and (span > np.abs(xy).max() / 100).all():
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_major_formatter(FuncFormatter(short_number))
        return ax

    def points(self, labels: np.ndarray | None = None, where: Any = None, **options: Any) -> None:
        """Draw the rows by cluster. ``labels`` and the mask ``where`` run along `rows`."""
        labels = np.full(len(self.rows), -1) if labels is None else labels
        where = slice(None) if where is None else where
        options.setdefault("size", point_size(len(self.rows)))
        draw_points(self.ax, self.xy[where], labels[where], **options)

    def centres(self, places: np.ndarray, labels: Any = None, **options: Any) -> None:
        """Draw centres: large, outlined, in their clusters' colours and shapes."""
        look = {"markersize": 11, "markeredgecolor": INK, "markeredgewidth": 1.4, "zorder": 5}
        options = normalize_kwargs(options, Line2D)
        for cluster, place in zip(
            range(len(places)) if labels is None else labels, places, strict=True
        ):
            look.update(color=colour(cluster), marker=marker(cluster))
            draw_line(self.ax, *place, **{**look, **options})

    def circle(self, place: np.ndarray, radius: float, **options: Any) -> None:
        """Draw a circle, which is the shadow of a sphere if the plane is not `exact`."""
        self.ax.add_artist(Circle(tuple(place), radius, **{"fill": False, **options}))

    def nearest(self, x: float, y: float) -> int:
        """Return the drawn row that is nearest on the screen to a place."""
        gaps = self.ax.transData.transform(self.xy) - self.ax.transData.transform((x, y))
        return int(self.rows[np.nanargmin((gaps**2).sum(axis=1))])

    def mark(self, row: int | None, placed: Sequence[tuple[float, float]]) -> None:
        """Ring and name the selected row, and cross the starts that have been placed so far."""
        if row is not None:
            (x, y), name = self.of_rows(row)[0], f"row {self._table.rows[row]}"
            self.ax.plot(x, y, "o", ms=15, mfc="none", mec=INK, mew=1.6, zorder=9)
            below = offset_copy(self.ax.transData, y=-24, units="dots")
            card = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
            self.ax.text(x, y, name, transform=below, ha="center", size=8, bbox=card, zorder=9)
        for cluster, place in enumerate(placed):
            self.ax.plot(*place, "X", ms=14, color=colour(cluster), mec=INK, zorder=9)


def _axis_name(name: object) -> str:
    return f"column {name}" if isinstance(name, int) else str(name)


def _two_largest(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a symmetric matrix's two largest eigenvalues and their vectors, with fixed signs."""
    sizes, vectors = np.linalg.eigh(np.pad(matrix, (0, 1)))
    sizes, vectors = sizes[:-3:-1], vectors[:-1, :-3:-1]
    return sizes, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])
