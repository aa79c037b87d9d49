"""Just enough of Kafka's wire format for a Tap to understand a request and alter an answer."""

import enum
import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Api(enum.IntEnum):
    """The requests that change nothing."""

    FETCH = 1
    LIST_OFFSETS = 2
    METADATA = 3
    OFFSET_FETCH = 9
    FIND_COORDINATOR = 10
    DESCRIBE_GROUPS = 15
    LIST_GROUPS = 16
    API_VERSIONS = 18
    OFFSET_FOR_LEADER_EPOCH = 23
    DESCRIBE_CONFIGS = 32
    DESCRIBE_LOG_DIRS = 35
    DESCRIBE_CLUSTER = 60
    DESCRIBE_PRODUCERS = 61
    LIST_TRANSACTIONS = 66
    CONSUMER_GROUP_DESCRIBE = 69
    SHARE_GROUP_DESCRIBE = 77
    STREAMS_GROUP_DESCRIBE = 89
    DESCRIBE_SHARE_GROUP_OFFSETS = 90


LATEST = -1  # The time by which ListOffsets asks for an end.
_UNSUPPORTED_VERSION = 35
_REBOOTSTRAP_REQUIRED = 129
_FIRST_FLEXIBLE = {Api.LIST_OFFSETS: 6, Api.METADATA: 9, Api.LIST_GROUPS: 3, Api.API_VERSIONS: 3}


class Request(NamedTuple):
    frame: bytes

    @property
    def api(self) -> int:
        return int.from_bytes(self.frame[:2])

    @property
    def version(self) -> int:
        return int.from_bytes(self.frame[2:4])

    @property
    def flexible(self) -> bool:
        return self.version >= _FIRST_FLEXIBLE[self.api]


class Answer(bytes):
    """What follows the correlation id."""

    request: Request


class _Cursor:
    """Walks over fields. None of those walked over here has a tag."""

    def __init__(self, data: bytes, flexible: bool, at: int = 0) -> None:
        self.data, self.flexible, self.at = data, flexible, at

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), signed=True)

    def length(self, size: int = 4) -> int:
        if not self.flexible:
            return self.number(size)
        value = shift = 0
        while (byte := self.take(1)[0]) & 0x80:
            value, shift = value | (byte & 0x7F) << shift, shift + 7
        return (value | byte << shift) - 1

    def text(self) -> bytes:
        return self.take(max(0, self.length(2)))

    def tags(self) -> None:
        assert self.take(self.flexible) in (b"", b"\0")


def _length(value: int, flexible: bool, size: int = 4) -> bytes:
    if not flexible:
        return value.to_bytes(size, signed=True)
    written, value = b"", value + 1
    while value >= 0x80:
        written, value = written + bytes([value & 0x7F | 0x80]), value >> 7
    return written + bytes([value])


def times_asked(request: Request) -> dict[tuple[str, int], int]:
    """Of a ListOffsets, by topic and partition."""
    client_id = max(0, int.from_bytes(request.frame[8:10], signed=True))
    fields, times = _Cursor(request.frame, request.flexible, 10 + client_id), {}
    fields.tags()
    fields.take(5 if request.version >= 2 else 4)  # The replica and the isolation level.
    for _ in range(fields.length()):
        topic = fields.text().decode()
        for _ in range(fields.length()):
            partition = fields.number(4)
            fields.take(4 if request.version >= 4 else 0)  # The leader's epoch.
            times[topic, partition] = fields.number(8)
            fields.tags()
        fields.tags()
    return times


def with_versions(answer: Answer, newest: Mapping[int, int], *, others: bool) -> bytes:
    """An ApiVersions that offers these versions at most, and other requests only if `others`."""
    if answer.request.version > newest.get(Api.API_VERSIONS, answer.request.version):
        return struct.pack(">hi", _UNSUPPORTED_VERSION, 0)  # Before Kafka 2.4 this named no version to try.
    if any(answer[:2]):
        return answer
    fields = _Cursor(answer, answer.request.flexible, 2)
    entry = struct.Struct(">hhhx" if fields.flexible else ">hhh")
    offered = [
        entry.pack(key, oldest, min(version, newest.get(key, version)))
        for key, oldest, version in entry.iter_unpack(fields.take(entry.size * fields.length()))
        if others or key in newest or key == Api.API_VERSIONS
    ]
    return answer[:2] + _length(len(offered), fields.flexible) + b"".join(offered) + answer[fields.at :]


def with_groups(answer: Answer, groups: Iterable[str]) -> bytes:
    """A ListGroups that also lists these, as empty classic groups."""
    version, flexible = answer.request.version, answer.request.flexible
    fields = _Cursor(answer, flexible, flexible + (6 if version >= 1 else 2))
    head, listed = answer[: fields.at], fields.length()

    def text(value: str) -> bytes:
        return _length(len(value.encode()), flexible, 2) + value.encode()

    rest = text("consumer") + text("Empty") * (version >= 4) + text("classic") * (version >= 5) + b"\0" * flexible
    added = [text(group) + rest for group in groups]
    return head + _length(listed + len(added), flexible) + b"".join(added) + answer[fields.at :]


def _split_metadata(answer: Answer) -> tuple[bytes, bytes, bytes, bytes]:
    """From v3: what precedes the brokers, the brokers, the cluster's id, and the rest."""
    fields = _Cursor(answer, answer.request.flexible)
    head = fields.take(fields.flexible + 4)
    for _ in range(fields.length()):
        fields.take(4), fields.text(), fields.take(4), fields.text(), fields.tags()
    cluster_id = fields.at
    fields.text()
    return head, answer[len(head) : cluster_id], answer[cluster_id : fields.at], answer[fields.at :]


def without_brokers(answer: Answer) -> bytes:
    head, _, cluster_id, rest = _split_metadata(answer)
    return head + _length(0, answer.request.flexible) + cluster_id + rest


def without_cluster_id(answer: Answer) -> bytes:
    head, brokers, _, rest = _split_metadata(answer)
    return head + brokers + _length(-1, answer.request.flexible, 2) + rest


def rebootstrap_required(answer: Answer) -> bytes:
    """A Metadata that holds this error and nothing else. Versions before 13 have no place for it."""
    if answer.request.version < 13:
        return answer
    # No tags, no throttling, no brokers, no cluster id, no controller, no topics, the error, no tags.
    return struct.pack(">xibbibhx", 0, 1, 0, -1, 1, _REBOOTSTRAP_REQUIRED)
