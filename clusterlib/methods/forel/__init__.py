"""FOREL covers the rows with spheres of one radius. FOREL-2 searches for the radius."""

from clusterlib.methods.forel.estimators import Forel, Forel2
from clusterlib.methods.forel.halving import RadiusNotFoundError

__all__ = ["Forel", "Forel2", "RadiusNotFoundError"]
