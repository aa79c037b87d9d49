"""Real Kafka brokers, real clients and the program under test, all on loopback.

with Cluster() as kafka, Lagwatch(kafka) as lagwatch:
    kafka.create_topic("orders")
    kafka.produce("orders", 50)
    kafka.commit("billing", {("orders", 0): 8})
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup="billing")
"""

from rig.cluster import Broker, Cluster
from rig.driver import KafkaError
from rig.exposition import Metrics
from rig.jars import KAFKA_3, KAFKA_4
from rig.lagwatch import Lagwatch, run_lagwatch
from rig.processes import Process, free_port
from rig.waiting import eventually, wait_until

__all__ = [
    "KAFKA_3",
    "KAFKA_4",
    "Broker",
    "Cluster",
    "KafkaError",
    "Lagwatch",
    "Metrics",
    "Process",
    "eventually",
    "free_port",
    "run_lagwatch",
    "wait_until",
]
