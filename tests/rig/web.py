"""HTTP on loopback."""

import urllib.error
import urllib.request
from collections.abc import Mapping
from email.message import Message
from typing import NamedTuple

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # Whatever http_proxy says.


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes


def get(url: str, headers: Mapping[str, str] | None = None, opener: urllib.request.OpenerDirector = DIRECT) -> Response:
    """Returns an error status like any other."""
    try:
        response = opener.open(urllib.request.Request(url, headers=dict(headers or {})), timeout=30)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return Response(response.status, response.headers, response.read())
