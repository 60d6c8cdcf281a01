"""The exercises, one module per lesson. Reading these files gives the solutions away."""
