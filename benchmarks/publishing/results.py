"""Reads the JSON that support/report.hpp writes."""

import json
import math
from dataclasses import dataclass
from pathlib import Path


class PublishError(Exception):
    """A failure whose message tells the user all that they need."""


@dataclass(frozen=True)
class Row:
    """One piece of work, timed for gpukit and a peer. An error of zero was not measured."""

    work: str
    peer: str
    peer_seconds: float
    gpukit_seconds: float
    amount: float = 0
    unit: str = ""
    peer_error: float = 0
    gpukit_error: float = 0

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.gpukit_seconds

    @property
    def peer_rate(self) -> float:
        return self.amount / self.peer_seconds

    @property
    def gpukit_rate(self) -> float:
        return self.amount / self.gpukit_seconds


@dataclass(frozen=True)
class Results:
    machine: str
    rows: list[Row]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise PublishError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise PublishError(f"{path} is not UTF-8 text") from error


def load(path: Path) -> Results:
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise PublishError(f"{path} is not valid JSON: {error}") from error
    machine = _text(document, "machine", str(path))
    entries = _field(document, "rows", str(path))
    if not isinstance(entries, list) or not entries:
        raise PublishError(f'{path}: "rows" must be a list of at least one row')
    return Results(machine, [_row(e, f"{path}, row {i}") for i, e in enumerate(entries, 1)])


def _row(entry: object, where: str) -> Row:
    unit = _text(entry, "unit", where)
    return Row(
        work=_text(entry, "work", where),
        peer=_text(entry, "peer", where),
        peer_seconds=_number(entry, "peer_seconds", where, positive=True),
        gpukit_seconds=_number(entry, "gpukit_seconds", where, positive=True),
        amount=_number(entry, "amount", where, positive=bool(unit)),
        unit=unit,
        peer_error=_number(entry, "peer_error", where),
        gpukit_error=_number(entry, "gpukit_error", where),
    )


def _field(entry: object, key: str, where: str) -> object:
    if not isinstance(entry, dict):
        raise PublishError(f"{where}: expected a JSON object")
    if key not in entry:
        raise PublishError(f'{where}: "{key}" is missing')
    return entry[key]


def _text(entry: object, key: str, where: str) -> str:
    value = _field(entry, key, where)
    if not isinstance(value, str):
        raise PublishError(f'{where}: "{key}" must be a string, not {value!r}')
    return value


def _number(entry: object, key: str, where: str, *, positive: bool = False) -> float:
    value = _field(entry, key, where)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise PublishError(f'{where}: "{key}" must be a number from zero up, not {value!r}')
    if positive and value == 0:
        raise PublishError(f'{where}: "{key}" must be above zero')
    return value
