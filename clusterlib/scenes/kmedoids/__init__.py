"""The scene of PAM, CLARA and CLARANS."""

from clusterlib.scenes.kmedoids.scene import MedoidScene

SCENE = MedoidScene
