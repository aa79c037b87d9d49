"""Each module here is a part of `make bench`: a docstring, and `run(options)`, which prints its tables."""
