"""How large Arrow data would be in memory, told without unpacking it."""

import struct
from importlib import import_module
from typing import Any

VALUE_BYTES = 12
"""What each item of a list counts for, besides its content. Nulls and repeats take no room in a file."""
HEADER, BATCH_OF_DICTIONARY, BUFFERS, COMPRESSION = 2, 1, 2, 3
"""Field numbers in Arrow's Message.fbs."""


def expanded_size(array: Any) -> int:
    """With each repeat of a dictionary's value or of a run spelt out. Nested ones count as their largest."""
    arrow, kind = import_module("pyarrow"), array.type
    if arrow.types.is_dictionary(kind):
        if not _is_text(kind.value_type):
            return len(array) * expanded_size(array.dictionary)
        return _total(_lengths(array.dictionary).take(array.indices))
    if arrow.types.is_run_end_encoded(kind):
        return len(array) * expanded_size(array.values)
    if arrow.types.is_struct(kind):
        return sum(map(expanded_size, array.flatten()))
    if arrow.types.is_map(kind):
        first, last = array.offsets[0].as_py(), array.offsets[-1].as_py()
        return VALUE_BYTES * int(last - first) + expanded_size(array.values[first:last])
    if isinstance(kind, arrow.ListViewType | arrow.LargeListViewType):
        return _total(array.sizes) * (VALUE_BYTES + expanded_size(array.values) // max(len(array.values), 1))
    if isinstance(kind, arrow.ListType | arrow.LargeListType | arrow.FixedSizeListType):
        items = array.flatten()
        return VALUE_BYTES * len(items) + expanded_size(items)
    if arrow.types.is_string_view(kind) or arrow.types.is_binary_view(kind):
        views = memoryview(array.buffers()[1])[16 * array.offset : 16 * (array.offset + len(array))]
        return sum(views.cast("I")[::4])
    return int(array.nbytes)


def unpacked_size(message: Any) -> int:
    """A compressed buffer starts with its full length. pyarrow tells none before it has unpacked them all."""
    if message.type not in ("record batch", "dictionary"):
        return 0
    data, body = message.metadata.to_pybytes(), message.body or b""
    batch = _child(data, _number(data, "<I", 0), HEADER)
    if message.type == "dictionary":
        batch = _child(data, batch, BATCH_OF_DICTIONARY)
    if not _child(data, batch, COMPRESSION):
        return len(body)
    at = _child(data, batch, BUFFERS)
    buffers = struct.iter_unpack("<qq", data[at + 4 : at + 4 + 16 * _number(data, "<I", at)])
    return sum(max(size, _number(body, "<q", offset)) for offset, size in buffers if size)


def _child(data: bytes, table: int, field: int) -> int:
    """Where a FlatBuffers table keeps a table or a vector, or 0 if it has none."""
    layout, slot = table - _number(data, "<i", table), 4 + 2 * field
    offset = _number(data, "<H", layout + slot) if slot < _number(data, "<H", layout) else 0
    return offset and table + offset + _number(data, "<I", table + offset)


def _number(data: bytes, form: str, at: int) -> int:
    return int(struct.unpack_from(form, data, at)[0])


def _is_text(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "binary", "large_binary")


def _lengths(texts: Any) -> Any:
    return import_module("pyarrow.compute").binary_length(texts)


def _total(numbers: Any) -> int:
    return int(numbers.sum().as_py() or 0)
