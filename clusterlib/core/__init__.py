"""What every method shares: input checks, distances, restarts, threads and traces."""
