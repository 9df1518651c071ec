"""What a cell holds, judged by its text alone. The structure of a file is worked out from these judgements."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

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
_TOTAL_LABEL = (
    f"{_BREAK}*(?:(?:{_OVERALL}) )?(?:{_WORDS}|{_WORDS_WITHOUT_SPACES})(?: (?:{_OVERALL}))?{_BREAK}*"  # a whole cell
)
_ALL = r"all(?: \w+)?|alles?|alla|tou(?:s|t|tes)|tod[oa]s?|tutt[ie]|все|全部|overall|both|combined|summary|ytd"
# A number's sign, the marks that group its digits by its decimal mark, if that is known, and what else it may have.
MINUS = f"{formats.MINUS}|(?:DR|Dr)[ .]*$"
GROUPING = {".": ",()", ",": "[.]()", None: "[.,]([0-9]{3})\\b"}
NO_DIGITS = "[^0-9.,]|[.,] |[.,]$"

_find_total_word = re.compile(TOTAL_WORD).search
_is_plain_number = re.compile(r"-?[0-9]+(?:[.][0-9]+)?").fullmatch
_ONES = str.maketrans("0123456789", "1" * 10)


def kind(cell: str) -> str:
    """EMPTY, which includes words such as N/A; NUMBER; DATE, which includes times; or TEXT."""
    return _kind_of_form(cell[: formats.MAX_VALUE_LENGTH].translate(_ONES))


def code_form(cell: str) -> str | None:
    """What ids such as A17 and B20 have in common: A11. None for a cell that is no id."""
    form = re.sub("[A-Z]", "A", cell.strip().translate(_ONES))
    return form if re.fullmatch("[A1#/_-]*1[A1/_-]*", form) else None


@lru_cache(maxsize=4096)
def _kind_of_form(form: str) -> str:
    """The kind of a cell whose digits are all ones. A column has few such forms."""
    form = form.strip()
    if "1" not in form and not ("-" in form and formats.matches_number(form)):
        return EMPTY if form.lower() in formats.TYPED_NULLS else TEXT
    if re.fullmatch(r"1111-11-11(?:[ T][1:.]+)?", form):
        return DATE
    if re.fullmatch(r"-?1+(?:[.,]1+)?", form) or formats.is_number(form):
        return NUMBER
    return DATE if formats.is_number_or_date(form) else TEXT


def usual_kind(column: Iterable[str]) -> str:
    """The commonest kind of the cells that are not empty. A number or a date wins a tie with text."""
    counts = Counter(map(kind, column))
    return max((EMPTY, DATE, NUMBER, TEXT), key=lambda each: counts[each] * (each != EMPTY))


def number(cell: str, decimal_mark: str | None) -> float | None:
    """Roughly what the cast would give: enough to see whether rows add up."""
    if _is_plain_number(cell) and (decimal_mark == "." or "." not in cell):
        return float(cell)
    if kind(cell) != NUMBER:
        return None
    try:
        size = float(re.sub(NO_DIGITS, "", re.sub(GROUPING[decimal_mark], r"\1", cell)).replace(",", "."))
    except ValueError:
        return None
    return -size if re.search(MINUS, cell) else size


def is_close(total: float, computed: float) -> bool:
    """Whether a total is a sum but for floating-point noise."""
    return abs(total - computed) <= 1e-6 + abs(total) * 1e-12


@lru_cache(maxsize=4096)
def has_total_word(cell: str) -> bool:
    return bool(_find_total_word(cell.lower()))


def is_total_label(cell: str) -> bool:
    """Whether a cell says "Total", "Grand total" or the like, and nothing more."""
    return bool(re.fullmatch(_TOTAL_LABEL, cell.lower()))


def names_a_total(cell: str, *, strictly: bool = False) -> bool:
    """Whether a label has a word such as "Total" or "All"; or, `strictly`, says nothing else."""
    return (is_total_label(cell) if strictly else has_total_word(cell)) or bool(
        re.fullmatch(_ALL, cell.lower().strip(" ()"))
    )


def is_lone_text(row: Iterable[str]) -> bool:
    """Whether a row has just one cell, with no number in it, as a title or a heading has."""
    filled = [cell for cell in row if cell.strip()]
    return len(filled) == 1 and kind(filled[0]) in (TEXT, DATE)
