"""A sidecar with the least rights has no listing and no offsets log to tell it where a group has gone."""

from rig import Cluster, KafkaError, eventually, wait_until


def test_named_group_is_found_again_after_its_coordinator_shuts_down(start_lagwatch):
    authorized = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": True,
        "offsets.topic.num.partitions": 2,
    }
    with Cluster(2, controllers=1, properties=authorized) as kafka:
        kafka.produce(kafka.create_topic("orders", placement=[[1, 2]]), 50)
        kafka.commit_many({group: {("orders", 0): 8} for group in "ab"})
        [group] = [group for group in "ab" if kafka.describe_group(group)["coordinator"] == 2]
        kafka.create_acl("User:*", "all", "topic", "__consumer_offsets", permission="deny")
        wait_until(lambda: "__consumer_offsets" not in kafka.topics(), "the topic to be hidden")
        lagwatch = start_lagwatch(kafka, f"--group={group}")
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 42)

        kafka.broker(2).stop()
        eventually(lambda: kafka.commit(group, {("orders", 0): 45}), tolerate=KafkaError)

        lagwatch.wait_for("kafka_consumergroup_lag_sum", 5)
