"""What a cell holds, judged by its text alone. The structure of a file is worked out from these judgements."""

import re
from collections import Counter
from collections.abc import Iterable

from warehouse.intake import formats

EMPTY, NUMBER, DATE, TEXT = "empty", "number", "date", "text"

# Words for "total". They are evidence beside arithmetic and shape, which find totals in other languages too.
# The patterns mean the same to Python's `re` and to DuckDB, and are for text in lower case.
_WORDS = (
    "(?:sub-?|sous-|grand|del|eind)?tota(?:l|ls|le|li|les|al|lt|ux|is)|sums?|summ?[ae]|som|somme|soma|subtotaal"
    "|(?:zwischen|gesamt|end|del|monats|tages)summ[ae]|(?:ins)?gesamt|(?:gesamt|teil)ergebnis|zusammen|i alt"
    "|yhteensä|razem|ogółem|celkem|součet|spolu|összesen|ukupno|skupaj|toplam|jumlah|tổng"
    "|итого?|всего|всього|разом|общо|σύνολο|المجموع|الإجمالي|סה.?כ"
)
_WORDS_WITHOUT_SPACES = "[合小総总總][計计]|汇总|합계|소계|총계|รวม|कुल"
_BREAK = "[\\s:.,*()/-]"
TOTAL_WORD = f"(?:^|{_BREAK})(?:{_WORDS})(?:$|{_BREAK})|{_WORDS_WITHOUT_SPACES}"
_OVERALL = "grand|gran|sub|overall|g[eé]n[eé]rale?|geral|genel|общий"
TOTAL_LABEL = (
    f"{_BREAK}*(?:(?:{_OVERALL}) )?(?:{_WORDS}|{_WORDS_WITHOUT_SPACES})(?: (?:{_OVERALL}))?{_BREAK}*"  # a whole cell
)
MINUS = "^[^0-9]*[-−(]|[-−][^0-9]*$"

_is_plain_number = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?").fullmatch
_is_plain_date = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:.]+)?").fullmatch
_find_digit = re.compile("[0-9]").search
_NULLS = frozenset(formats.TYPED_NULLS)


def kind(cell: str) -> str:
    """EMPTY, which includes words such as N/A; NUMBER; DATE, which includes times; or TEXT."""
    cell = cell.strip()
    if not _find_digit(cell):
        return EMPTY if cell.lower() in _NULLS else TEXT
    if _is_plain_date(cell):
        return DATE
    if _is_plain_number(cell) or formats.is_number(cell):
        return NUMBER
    return DATE if formats.is_number_or_date(cell) else TEXT


def usual_kind(column: Iterable[str]) -> str:
    """The commonest kind of the cells that are not empty. A number or a date wins a tie with text."""
    counts = Counter(map(kind, column))
    return max((EMPTY, DATE, NUMBER, TEXT), key=lambda each: counts[each] * (each != EMPTY))


def number(cell: str, decimal_mark: str) -> float | None:
    if kind(cell) != NUMBER:
        return None
    try:
        size = float(re.sub(f"[^0-9{decimal_mark}]", "", cell).replace(decimal_mark, "."))
    except ValueError:
        return None
    return -size if re.search(MINUS, cell) else size


def is_close(total: float, computed: float) -> bool:
    """Whether a total is a sum but for floating-point noise."""
    return abs(total - computed) <= 1e-6 + abs(total) * 1e-12


def has_total_word(cell: str) -> bool:
    return bool(re.search(TOTAL_WORD, cell.lower()))
