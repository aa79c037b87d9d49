"""The codec against Kafka's own message classes, with seeded random messages at every version that it speaks.

Codec.java and codec_probe.cc each show a message by Kafka's field names. No broker is needed.
"""

import json
import random
import re
import subprocess
from collections import defaultdict

import pytest

from rig.jars import KAFKA_3, KAFKA_4, java
from rig.processes import ROOT

PROBE = ROOT / "build/codec_probe"
SEEDS = range(20)
HEADERS = "".join(path.read_text() for path in (ROOT / "src/kafka/protocol").glob("*.h"))
APIS = sorted(re.findall(r'Api kApi\{\s*\d+,\s*"(\w+)"', HEADERS))


def run(command, questions):
    lines = "".join(json.dumps(question) + "\n" for question in questions).encode()
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, timeout=300, check=True)
    return list(zip(questions, map(json.loads, done.stdout.splitlines()), strict=True))


def ask_lagwatch(questions):
    assert PROBE.exists(), "run `make unit-test` first"
    return [answer for _, answer in run([PROBE], questions)]


def text(rng):
    return "".join(rng.choices('abc019-._ \0"äλ語🦀', k=rng.choice([0, 1, 5, 9, 130])))


def number(rng, bits):
    return rng.randrange(-(2 ** (bits - 1)), 2 ** (bits - 1))


def random_request(api, rng):
    """The fields of all its versions. What is not random is what lagwatch must always send."""

    def some(make, least=0):
        return [make() for _ in range(rng.randint(least, 3))]

    def names():
        return some(lambda: text(rng))

    def offsets_of_group():
        return {"group_id": text(rng), "member_id": None, "member_epoch": -1, "topics": None}

    def partition():
        return {"partition_index": number(rng, 32), "current_leader_epoch": -1, "timestamp": number(rng, 64)}

    groups = some(offsets_of_group, least=1)
    return {
        "ApiVersions": {"client_software_name": text(rng), "client_software_version": text(rng)},
        "SaslHandshake": {"mechanism": text(rng)},
        "SaslAuthenticate": {"auth_bytes": rng.randbytes(rng.choice([0, 9, 127, 17_000])).hex()},
        "Metadata": {
            "topics": some(lambda: {"topic_id": [0, 0], "name": text(rng)}) if rng.randrange(4) else None,
            "allow_auto_topic_creation": False,
            "include_cluster_authorized_operations": False,
            "include_topic_authorized_operations": False,
        },
        "ListGroups": {"states_filter": [], "types_filter": []},
        "DescribeGroups": {"groups": names(), "include_authorized_operations": False},
        "ConsumerGroupDescribe": {"group_ids": names(), "include_authorized_operations": False},
        "OffsetFetch": {**groups[0], "groups": groups, "require_stable": False},
        "ListOffsets": {
            "replica_id": -1,
            "isolation_level": rng.randrange(2),
            "topics": some(lambda: {"name": text(rng), "partitions": some(partition)}),
        },
        "DescribeConfigs": {
            "resources": some(lambda: {"resource_type": 2, "resource_name": text(rng), "configuration_keys": names()}),
            "include_synonyms": False,
            "include_documentation": False,
        },
        "DescribeLogDirs": {"topics": some(lambda: {"topic": text(rng), "partitions": some(lambda: number(rng, 32))})},
        "ShareGroupDescribe": {"group_ids": names(), "include_authorized_operations": False},
        "StreamsGroupDescribe": {"group_ids": names(), "include_authorized_operations": False},
        "DescribeShareGroupOffsets": {"groups": groups},
        "DescribeProducers": {
            "topics": some(lambda: {"name": text(rng), "partition_indexes": some(lambda: number(rng, 32))})
        },
        "ListTransactions": {"state_filters": [], "producer_id_filters": some(lambda: number(rng, 64))},
    }[api]


@pytest.fixture(scope="module")
def versions():
    [spoken] = ask_lagwatch([{"do": "list"}])
    return {api: set(range(oldest, newest + 1)) for api, (oldest, newest) in spoken.items()}


@pytest.fixture(scope="module")
def kafka_says(versions):
    """Pairs of a question and Kafka's answer, by what was asked and the API. Each release answers all that it can."""
    cases = [
        {"api": api, "version": version, "seed": version * 1000 + seed}
        for api in versions
        for version in versions[api]
        for seed in SEEDS
    ]
    requests = []
    for case in cases:
        rng = random.Random(case["seed"])
        header = {"correlation_id": number(rng, 32), "client_id": text(rng)}
        requests.append(case | header | {"do": "write_request", "fields": random_request(case["api"], rng)})
    frames = ask_lagwatch(requests)
    questions = [
        *(request | {"do": "read_request", "bytes": frame} for request, frame in zip(requests, frames, strict=True)),
        *(case | {"do": "write_response"} for case in cases),
        *({"do": "write_assignment", "api": "", "version": seed % 10, "seed": seed} for seed in range(200)),
    ]
    answers = defaultdict(list)
    for release in (KAFKA_4, KAFKA_3):
        for question, answer in run(java(release, [], "rig.Codec"), questions):
            if answer is not None:
                answers[question["do"], question["api"]].append((question | {"release": release}, answer))
    return answers


def leaves(value, path=()):
    """Every value that holds no other, by its path. An array also gives its length."""
    if isinstance(value, dict):
        return {at: leaf for key in value for at, leaf in leaves(value[key], (*path, key)).items()}
    if isinstance(value, list):
        return {path: len(value)} | leaves(dict(enumerate(value)), path)
    return {path: value}


def field_of(path):
    return tuple(step for step in path if isinstance(step, str))


def where(question):
    return "Kafka {release}, version {version}, seed {seed}".format(**question)


def assert_read_alike(cases):
    """Each case is a question, Kafka's fields and ours. Kafka has more, and at old versions lacks some of ours."""
    ours_in_all, shown_equal = set(), set()
    for question, kafka_fields, our_fields in cases:
        kafkas = leaves(kafka_fields)
        for path, ours in leaves(our_fields).items():
            ours_in_all.add(field_of(path))
            if kafkas.get(path) is not None:
                assert ours == kafkas[path], f"{path}; {where(question)}"
                shown_equal.add(field_of(path))
            elif path[-1] == "topology":
                assert path in kafkas, f"{path} is not null; {where(question)}"
                shown_equal.add(field_of(path))
            elif path[-1] == "lag":
                assert ours == -1, f"{path} is absent; {where(question)}"
            elif path[-1] != "topic_id":  # Its length; the two halves follow.
                assert not ours, f"{path} is null or absent; {where(question)}"
    assert ours_in_all == shown_equal, "a name that Kafka never uses proves nothing"


def test_every_request_in_the_source_is_covered(versions):
    assert sorted(versions) == APIS


@pytest.mark.parametrize("api", APIS)
def test_kafka_reads_our_requests(versions, kafka_says, api):
    pairs = kafka_says["read_request", api]
    assert {question["version"] for question, _ in pairs} == versions[api], "no release here has a version"
    for question, answer in pairs:
        assert "error" not in answer, where(question)
        header = answer["header"]
        assert (answer["api"], header["request_api_version"]) == (api, question["version"])
        assert (header["correlation_id"], header["client_id"]) == (question["correlation_id"], question["client_id"])
        meant = leaves(question["fields"])
        for path, read in leaves(answer["fields"]).items():
            assert read == (0 if "_tagged_fields" in path else meant[path]), f"{path}; {where(question)}"


@pytest.mark.parametrize("api", APIS)
def test_we_read_kafkas_responses_to_the_last_byte(versions, kafka_says, api):
    pairs = kafka_says["write_response", api]
    assert {question["version"] for question, _ in pairs} == versions[api], "no release here has a version"
    assert [answer for _, answer in pairs if "error" in answer] == []
    readings = ask_lagwatch(
        [question | answer["header"] | {"do": "read_response", "bytes": answer["bytes"]} for question, answer in pairs]
    )
    cases = []
    for (question, answer), reading in zip(pairs, readings, strict=True):
        assert reading.get("rest") == "", where(question)
        fields = answer["fields"]
        if api == "OffsetFetch" and "groups" not in fields:
            fields = fields | {"groups": [fields]}  # The old versions are about one group.
        cases.append((question, fields, reading["fields"]))
    assert_read_alike(cases)


def test_we_read_every_version_of_an_assignment_up_to_its_user_data(kafka_says):
    pairs = kafka_says["write_assignment", ""]
    assert {question["version"] for question, _ in pairs} >= {0, 1, 2, 3}
    readings = ask_lagwatch([{"do": "read_assignment", "bytes": answer["bytes"]} for _, answer in pairs])
    cases = []
    for (question, answer), reading in zip(pairs, readings, strict=True):
        data = answer["fields"]["user_data"]
        assert reading.get("rest") == ("ffffffff" if data is None else f"{len(data) // 2:08x}{data}"), where(question)
        cases.append((question, answer["fields"], reading["fields"]))
    assert_read_alike(cases)
