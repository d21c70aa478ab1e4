"""Just enough of protobuf's wire format to look into a saved plan without its schema."""

from collections import defaultdict

_VARINT, _LENGTH_DELIMITED = 0, 2


class Fields:
    """One level of a message, by field number. Raises `ValueError` if it is none."""

    def __init__(self, data: memoryview) -> None:
        self.numbers: dict[int, int] = {}
        self.parts: defaultdict[int, list[memoryview]] = defaultdict(list)  # Strings and inner messages.
        position = 0
        while position < len(data):
            tag, position = _varint(data, position)
            value, position = _varint(data, position)
            field, wire_type = divmod(tag, 8)
            if wire_type == _VARINT:
                self.numbers[field] = value
            elif wire_type == _LENGTH_DELIMITED:
                self.parts[field].append(data[position : position + value])
                position += value
            else:
                raise ValueError("unexpected wire type")


def _varint(data: memoryview, start: int) -> tuple[int, int]:
    number = 0
    for offset, byte in enumerate(data[start : start + 10]):
        number |= (byte & 0x7F) << (7 * offset)
        if byte < 0x80:
            return number, start + offset + 1
    raise ValueError("endless varint")
