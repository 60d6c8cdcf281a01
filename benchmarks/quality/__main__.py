from benchmarks import quality
from benchmarks.harness import run_parts

run_parts(quality)
