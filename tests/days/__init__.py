"""Days in the life of simulated clusters, put through the shipped rules and judged against the truth."""
