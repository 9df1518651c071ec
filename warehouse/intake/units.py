"""What stands beside a number's digits: a currency, a percent sign, or DR and CR.

Numbers in units that do not agree cannot be added up, so each column keeps to the units that it shows first.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

PERCENT, DEBIT, CREDIT = "%", "DR", "CR"
PLAIN = "plain"  # stands for the absence of those three

# Ways to write a currency that Unicode's locale data (CLDR) does not give for English, and what each means.
ABBREVIATIONS = {
    **{"US$": "USD", "AU$": "AUD", "C$": "CAD", "円": "JPY", "元": "CNY", "RMB": "CNY", "원": "KRW", "đ": "VND"},
    **{"zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "лв": "BGN", "руб": "RUB", "грн": "UAH", "TL": "TRY"},
    **{"Rp": "IDR", "RM": "MYR", "KSh": "KES", "S/": "PEN", "Rs": "Rs", "kr": "kr", "Kr": "kr", "Fr": "Fr"},
}
_SIGNS = "[$¢-¥֏؋৳฿៛\u20a0-\u20c0﷼＄￠￡￥￦]"
_JOINED_CODES = "USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK"  # others need a space, since PEN01 is no amount
_WORDS_THAT_ARE_CODES = {"ALL", "CUP", "KGS", "TOP"}

# The patterns mean the same to Python's `re` and to DuckDB.
CURRENCY = rf"[A-Z]{{0,3}}{_SIGNS}|{_JOINED_CODES}|\b[A-Z]{{3}}\b|\bR\b|" + "|".join(
    f"{each}[.]?" for each in ABBREVIATIONS if "$" not in each
)
UNIT = f"{CURRENCY}|%|(?i:[DC]R)[.]?"
MARKED = "%|(?i:[DC]R)|^[^1-9]*$"  # is found in a number that is not plain


def units_in(number: str) -> list[str]:
    """The units of a number, as they are written.

    >>> units_in("Rs. 1,300 Dr"), units_in("1.5e3"), units_in("0.00")
    (['Rs.', 'Dr'], ['plain'], [])
    """
    found = re.findall(UNIT, number)
    is_plain = not _markers(found) and re.search("[1-9]", number)  # zero is the same in any unit
    return [*found, PLAIN] if is_plain else found


def is_known(unit: str) -> bool:
    """Whether it is a unit indeed: three capitals may be any word."""
    return not re.fullmatch("[A-Z]{3}", unit) or unit in (*_JOINED_CODES.split("|"), *ABBREVIATIONS) or _is_code(unit)


def widened(accepted: Sequence[str], numbers: Mapping[str, int], *, any_currency: bool) -> list[str]:
    """A column's accepted units, with those of further numbers that agree with them. The commonest come first."""
    counts = Counter[tuple[str, ...]]()
    for number, count in numbers.items():
        counts[tuple(units_in(number))] += count
    result = list(accepted)
    for units, _ in counts.most_common():
        currency_agrees = any_currency or not mixes_currencies(result, units)
        if currency_agrees and _markers_agree([*result, *units]) and not (PLAIN in units and needs_marker(result)):
            result += [unit for unit in dict.fromkeys(units) if unit not in result]
    return result


def currencies(units: Iterable[str]) -> list[str]:
    return [unit for unit in units if _marker(unit) is None]


def mixes_currencies(accepted: Collection[str], units: Collection[str]) -> bool:
    ours, theirs = currencies(accepted), currencies(units)
    return bool(ours) and not set(theirs) <= set(ours) and _meanings(ours) != _meanings(theirs)


def needs_marker(units: Collection[str]) -> bool:
    """Whether a plain number would be in doubt among these: is 5 beside 10% a percentage?"""
    return PLAIN not in units and bool(_markers(units) & {PERCENT, CREDIT})


def negative_marker(units: Collection[str]) -> str:
    """DR, as on a bank statement. Or CR if it is the exception among plain amounts, as on a card statement."""
    return CREDIT if _markers(units) >= {PLAIN, CREDIT} else DEBIT


def _marker(unit: str) -> str | None:
    spelling = unit if unit == PLAIN else unit.upper().rstrip(".")
    return spelling if spelling in (PLAIN, PERCENT, DEBIT, CREDIT) else None


def _markers(units: Iterable[str]) -> set[str]:
    return set(filter(None, map(_marker, units)))


def _markers_agree(units: Collection[str]) -> bool:
    return set(units) == {PERCENT} if PERCENT in units else not _markers(units) >= {PLAIN, DEBIT, CREDIT}


def _meanings(written: Collection[str]) -> set[str]:
    """The currency that some spellings stand for. A code says which one a sign beside it means, as in $5 CAD."""
    from babel import Locale

    meanings = {sign: code for code, sign in Locale("en").currency_symbols.items()} | ABBREVIATIONS
    spellings = {unicodedata.normalize("NFKC", each).rstrip(".") for each in written}
    return set(filter(_is_code, spellings)) or {meanings.get(each, each) for each in spellings}


@cache
def _is_code(text: str) -> bool:
    """Whether it is the ISO 4217 code of money that is, or lately was, legal tender."""
    from babel.core import get_global

    in_use = (each for territory in get_global("territory_currencies").values() for each in territory)
    return text not in _WORDS_THAT_ARE_CODES and any(
        code == text and is_tender and (until is None or until > (2015,)) for code, _, until, is_tender in in_use
    )
