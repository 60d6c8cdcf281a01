"""Quality beside the peers: ``python -m benchmarks.quality``."""
