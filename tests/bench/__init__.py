"""Benchmarks against real Kafka. `python -m bench --help` lists them."""
