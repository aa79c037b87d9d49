"""Random faults on three real brokers under traffic, while every page is held to the known truth."""
