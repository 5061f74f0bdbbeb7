"""SQLite's file, page by page, as its file format's documentation has it. Any page may be damaged."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import BinaryIO

INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
MAGIC, HEADER_BYTES, USUAL_PAGE_BYTES = b"SQLite format 3\0", 100, 4096
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
CONSTANTS = {0: None, 8: 0, 9: 1}
FLOAT, FIRST_STRING = 7, 12


class Lost(Enum):
    VALUE = "its bytes were on a damaged page"


Value = None | int | float | str | bytes | Lost


class Pages:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file.fileno()
        header = os.pread(self._file, HEADER_BYTES, 0)
        size = int.from_bytes(header[16:18]) if header.startswith(MAGIC) else 0
        self.size = size if size >= 512 and size.bit_count() == 1 else USUAL_PAGE_BYTES
        self.count = -(-os.fstat(self._file).st_size // self.size)

    def read(self, number: int) -> bytes:
        """Empty if the file lacks any of it."""
        page = os.pread(self._file, self.size, (number - 1) * self.size) if number > 0 else b""
        return page if len(page) == self.size else b""

    def kind(self, number: int) -> int:
        """0 for a page that is no part of a tree."""
        page = self.read(number)
        kind = page[_start(number)] if page else 0
        return kind if kind in (INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF) else 0

    def tree(self, root: int) -> Iterator[tuple[int, int]]:
        """Each page's number and kind."""
        waiting, seen = [root], {root}
        while waiting:
            yield (number := waiting.pop()), (kind := self.kind(number))
            if kind in (INDEX_BRANCH, TABLE_BRANCH):
                page = self.read(number)
                places = [*self._cells(number, page), _start(number) + 8]
                children = {int.from_bytes(page[place : place + 4]) for place in places} - seen
                seen |= children
                waiting += sorted(children, reverse=True)

    def records(self, leaf: int) -> Iterator[tuple[int, list[Value]]]:
        """Each row's id and values."""
        page = self.read(leaf)
        for place in self._cells(leaf, page):
            with suppress(IndexError, ValueError):
                size, place = _varint(page, place)
                row_id, place = _varint(page, place)
                yield row_id, _values(self._payload(page, place, size), size)

    def clear_gaps(self, root: int) -> None:
        """Zeroes the unused middle of a tree's pages. No row changes, so a power cut does no harm."""
        for number, kind in self.tree(root):
            if kind:
                page, header = self.read(number), _start(number)
                start = _pointers(number, page).stop
                gap = page[start : int.from_bytes(page[header + 5 : header + 7])]
                if gap.strip(b"\0"):
                    os.pwrite(self._file, bytes(len(gap)), (number - 1) * self.size + start)

    def _cells(self, number: int, page: bytes) -> list[int]:
        pointers = _pointers(number, page)
        places = (int.from_bytes(page[at : at + 2]) for at in pointers)
        return [place for place in places if pointers.stop <= place < self.size]

    def _payload(self, page: bytes, place: int, size: int) -> bytes:
        """As much of it as comes before any damage."""
        most, least = self.size - 35, (self.size - 12) * 32 // 255 - 23
        if size <= most:
            return page[place : place + size]
        local = least + (size - least) % (self.size - 4)
        local = local if local <= most else least
        payload, following = bytearray(page[place : place + local]), page[place + local : place + local + 4]
        while len(payload) < min(size, self.count * self.size):
            page = self.read(int.from_bytes(following))
            is_last = len(payload) + self.size - 4 >= size
            if not any(page) or is_last == any(following := page[:4]):
                break
            payload += page[4:]
        return bytes(payload[:size])


def _start(number: int) -> int:
    return HEADER_BYTES if number == 1 else 0


def _pointers(number: int, page: bytes) -> range:
    """Where the page says where its cells are."""
    header = _start(number)
    first = header + (12 if page[header] in (INDEX_BRANCH, TABLE_BRANCH) else 8)
    return range(first, first + 2 * int.from_bytes(page[header + 3 : header + 5]), 2)


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """Its value, and the place after it. No id or size of ours needs a ninth byte."""
    value = 0
    for at in range(place, place + 8):
        value = value << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return value, at + 1
    raise ValueError("too long for a varint")


def _values(payload: bytes, size: int) -> list[Value]:
    header_end, place = _varint(payload, 0)
    values, start = list[Value](), header_end
    while place < header_end:
        serial, place = _varint(payload, place)
        length = (serial - FIRST_STRING) // 2 if serial >= FIRST_STRING else INTEGER_BYTES.get(serial, 0)
        length = 8 if serial == FLOAT else length
        data, start = payload[start : start + length], start + length
        values.append(_value(serial, data) if len(data) == length else Lost.VALUE)
    if start != size:
        raise ValueError("the values do not fill the record")
    return values


def _value(serial: int, data: bytes) -> Value:
    if serial >= FIRST_STRING:
        return data.decode() if serial % 2 else data
    if serial == FLOAT:
        return float(struct.unpack(">d", data)[0])
    return CONSTANTS[serial] if serial in CONSTANTS else int.from_bytes(data, signed=True)
