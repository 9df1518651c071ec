"""How a unit test came out."""

from dataclasses import dataclass, field

Row = dict[str, str | None]  # the compared columns, as text


@dataclass(frozen=True)
class TestOutcome:
    name: str
    table: str
    missing: list[Row] = field(default_factory=list)  # expected, but not given by the SQL
    unexpected: list[Row] = field(default_factory=list)
    error: str | None = None  # why it could not be run

    @property
    def passed(self) -> bool:
        return not (self.missing or self.unexpected or self.error)
