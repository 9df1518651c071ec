"""The SQL macros that are stored in every warehouse file."""

from warehouse.mining.method import Macro


def stored_macros() -> dict[str, Macro]:
    return {}
