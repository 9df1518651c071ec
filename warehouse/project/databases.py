"""Sources that are a query on an operational database."""

from typing import Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, field_validator, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Several
from warehouse.project.sources import Source


class DatabaseSource(Source):
    """A source with a `database` and a `query` in place of a `path`."""

    path: Several[str] = Field([], max_length=0)
    decimal: Literal["."] = "."
    find_totals: bool = False
    nulls: Several[str] | None = []  # noqa: RUF012
    database: str = Field(description="`sqlite:FILE`, or `postgresql://USER@HOST:PORT/NAME`.", exclude=True)
    password_env: str | None = Field(
        None, description="The environment variable that holds the password.", exclude=True
    )
    query: str = Field(description="A SELECT, in that database's own dialect.")
    cursor: str | None = Field(
        None, description="A column that rises with each change. Runs then fetch only from its last value on."
    )

    @field_validator("database")
    @classmethod
    def _known_and_without_password(cls, address: str) -> str:
        if not address.startswith(("sqlite:", "postgresql://", "postgres://")):
            raise ValueError("it should begin with `sqlite:` or `postgresql://`.")
        if not address.startswith("sqlite:"):
            user, at, _ = address.partition("://")[2].rpartition("@")
            if (at and ":" in user) or "password" in parse_qs(address.partition("?")[2]):
                raise ValueError("take the password out, and name its environment variable in `password_env`.")
            urlsplit(address)
        return address

    @model_validator(mode="after")
    def _cursor_has_a_key(self) -> Self:
        if self.cursor and not self.key:
            raise OptionError("cursor", "a changed row is fetched again, so this needs a `key` to know it by.")
        return self
