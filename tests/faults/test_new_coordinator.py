"""A new coordinator serves older commits than its predecessor acknowledged, until its followers catch up."""

from rig import Cluster, KafkaError, eventually

OFFSETS = ("__consumer_offsets", 0)


def test_commits_of_a_coordinator_that_is_behind_are_not_believed(start_lagwatch):
    # A follower learns the high watermark only when a fetch returns, and here those wait for long.
    slow_news = {"replica.fetch.wait.max.ms": 6000, "replica.lag.time.max.ms": 6000, "broker.session.timeout.ms": 60000}
    kafka = Cluster(2, controllers=1, properties={"offsets.topic.num.partitions": 1, **slow_news})
    kafka.internal_bootstrap = kafka.broker(1).address("INTERNAL")

    def make_coordinator(*replicas):
        kafka.reassign({OFFSETS: replicas})
        kafka.elect_preferred_leaders()
        assert kafka.describe_topic(OFFSETS[0])[0]["leader"] == replicas[0]

    with kafka:
        kafka.create_topic("orders", placement=[[1]])
        kafka.produce("orders", 50)
        kafka.commit("billing", {("orders", 0): 0})
        eventually(lambda: make_coordinator(2, 1), tolerate=(AssertionError, KafkaError))
        # This coordinator too may be behind. Once it has acknowledged a commit, it surely lists the group.
        eventually(lambda: kafka.commit("billing", {("orders", 0): 8}), tolerate=KafkaError)
        lagwatch = start_lagwatch(kafka, "--poll.stale-after=1h")
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 42)
        kafka.commit("billing", {("orders", 0): 48})
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 2)

        with lagwatch.watching(lambda page: page.value("kafka_consumergroup_lag_sum") == 2):
            kafka.broker(2).kill()
            eventually(lambda: make_coordinator(1, 2), tolerate=(AssertionError, KafkaError))
            eventually(lambda: kafka.offsets(OFFSETS[0]), tolerate=KafkaError)  # Refused until it has caught up.
            lagwatch.wait_polls()
            page = lagwatch.eventually(lambda page: page.group("billing").flags("orders") == {})
        assert page.group("billing").value("rewinds_total") == 0
