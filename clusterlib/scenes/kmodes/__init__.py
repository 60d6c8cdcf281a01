"""The scene of hard and fuzzy k-modes: the modes in words, the memberships, and one vote."""

from clusterlib.scenes.kmodes.scene import ModesScene

SCENE = ModesScene
