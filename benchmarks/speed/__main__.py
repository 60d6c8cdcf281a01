from benchmarks import speed
from benchmarks.harness import run_parts

run_parts(speed)
