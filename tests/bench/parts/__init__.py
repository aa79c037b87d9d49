"""Each module here is a part of `make bench`: a docstring, and `run(options)`, which prints tables and returns targets.

They run in this order. The first few take turns on one cluster, which `down` spoils.
"""

ON_THE_REFERENCE = ["reference", "secured", "distant", "sidecar", "lookups", "prometheus", "down"]
OTHERS = ["consumer", "kinds", "tenfold", "abandoned", "wide", "following", "accuracy", "level"]
