"""The options of a cube query."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Declaration, Several


class CubeRequest(Declaration):
    """The options of `warehouse cube`, whose help describes them."""

    measure: Several[str] = Field([])
    by: Several[str] = Field([])
    where: Several[str | dict[str, Any]] = Field([])
    drill_down: Several[str] = Field([])
    roll_up: Several[str] = Field([])
    flat: bool = False
    pivot: Several[str] = Field([])
    subtotals: bool = False
    top: int | None = Field(None, ge=1)
    within: Several[str] = Field([])
    share: bool = False
    change: bool = False
    versus: Literal["year"] | None = None
    to_date: str | None = None
    rolling: int | None = Field(None, ge=1, le=100_000)
    aggregates: bool = True

    @model_validator(mode="before")
    @classmethod
    def _none_is_unset(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return {option: value for option, value in settings.items() if value is not None}

    @model_validator(mode="after")
    def _within_has_top(self) -> Self:
        if self.within and not self.top:
            raise OptionError("within", "this needs `top`.")
        return self
