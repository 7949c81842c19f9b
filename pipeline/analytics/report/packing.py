"""Data as named sections of the page, each of which the browser unpacks only when it needs it."""

import base64
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def json_section(name: str, value: Any) -> str:
    return _section(name, json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


def number_section(name: str, values: ArrayLike) -> str:
    """Whole numbers from 0: how many bytes each takes, then all their low bytes, and so on. That compresses best."""
    numbers = np.ascontiguousarray(values, "<u4")
    width = max(1, -(-int(numbers.max(initial=0)).bit_length() // 8))
    return _section(name, bytes([width]) + numbers.view(np.uint8).reshape(-1, 4).T[:width].tobytes())


def _section(name: str, data: bytes) -> str:
    """In base 64, no text from the dataset can be taken for markup."""
    return f'<script type="text/plain" id="data-{name}">{base64.b64encode(zlib.compress(data)).decode()}</script>\n'
