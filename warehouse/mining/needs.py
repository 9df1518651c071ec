"""Which columns of its input a method may read, so that the others need not be typed, joined or sent to a cluster."""

import re
from collections.abc import Callable, Mapping

from warehouse.mining.method import Options
from warehouse.mining.registry import FAMILIES

SUMMARIZING = {"patterns", "sequences", "series", "graphs"}  # the families whose results do not repeat their input


def may_read(method: str, options: Options, hierarchies: Mapping[str, list[str]]) -> Callable[[str], bool]:
    """Errs towards yes. An option names such a column or its hierarchy, or by default has its name, as `item` does."""
    if FAMILIES[method] not in SUMMARIZING or re.search(r"(?i)columns\s*\(|[#*]", options.where or ""):
        return lambda column: True
    words = [word for option, value in options for word in (option, *(value if isinstance(value, list) else [value]))]
    levels = [level for role, levels in hierarchies.items() if role in words for level in levels]
    text = _letters(" ".join(map(str, words + levels)))
    return lambda column: _letters(column) in text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
