"""The rig's reader is what holds every other test's pages to the format, so it must be able to refuse."""

import pytest

from rig import Metrics
from rig.exposition import BadPage

HEAD = "# HELP kafka_x Help.\n# TYPE kafka_x gauge\n"


def test_escapes_are_undone():
    assert Metrics(HEAD + 'kafka_x{a="\\\\n\\n\\"",b="}"} 1e3\n').samples == [
        ("kafka_x", {"a": '\\n\n"', "b": "}"}, 1000)
    ]


@pytest.mark.parametrize(
    "body",
    [
        'kafka_x{a="1",b="2"} 1\nkafka_x{b="2",a="1"} 2\n',
        'kafka_x{a=""} 1\nkafka_x 2\n',
        'kafka_x{a="1",a="2"} 1\n',
        'kafka_x{a="\\t"} 1\n',
        'kafka_x{a="""} 1\n',
        "kafka_x NaN\n",
        "kafka_x +Inf\n",
        "kafka_x -1\n",
        "kafka_x 1 1700000000\n",
        "kafka_x 1",
        "kafka_y 1\n",
        HEAD,
    ],
)
def test_bad_page_is_refused(body):
    with pytest.raises(BadPage):
        Metrics(HEAD + body)
