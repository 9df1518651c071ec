"""Functions of text."""

from warehouse.engine.spark import formats
from warehouse.engine.spark.rules import Template, sliced


def _lower(text: str) -> str:
    """DuckDB maps each letter to one other, whatever its neighbours."""
    return f"lower(translate({text}, 'İΣ', 'iσ'))"


def _like(text: str, pattern: str) -> str:
    return rf"{text} like replace({pattern}, '\\', '\\\\')"  # DuckDB has no default escape


_SPACES = "' \\u00a0\\u1680" + "".join(f"\\u{code:04x}" for code in range(0x2000, 0x200B)) + "\\u202f\\u205f\\u3000'"
_WITH_IOTA = [letter for letter in map(chr, range(0x1F80, 0x2000)) if len(letter.upper()) > len(letter.title()) == 1]
_CAPITALS = f"'ß{''.join(_WITH_IOTA)}', 'ẞ{''.join(map(str.title, _WITH_IOTA))}'"
_CHARACTERS = r"regexp_extract_all({0}, '(?s).', 0)"
_SPLIT = (
    rf"case when {{1}} is null then if({{0}} is null, null, array({{0}})) when {{1}} = '' then {_CHARACTERS} "
    r"else split({0}, concat('\\Q', replace({1}, '\\E', '\\E\\\\E\\Q'), '\\E'), -1) end"
)
_SUBSTRING_START = "if({1} < 0, length({0}) + {1:integer} + 1, {1:integer})"
_SUBSTRING_FIRST = f"greatest({_SUBSTRING_START} + least({{2:integer}}, 0), 1)"
_SUBSTRING = (
    f"if({{1}} + {{2}} is null, null, substring({{0}}, {_SUBSTRING_FIRST}, "
    f"{_SUBSTRING_START} + greatest({{2:integer}}, 0) - {_SUBSTRING_FIRST}))"
)

TEXT: dict[str, Template] = {
    "LIST || LIST": "concat({all:result})",
    "PRINTABLE || PRINTABLE": "{0:varchar} || {1:varchar}",
    "concat(PRINTABLE, ...)": "concat_ws('', {all:varchar})",
    "concat_ws(TEXT, PRINTABLE, ...)": "concat_ws({all:varchar})",
    "length|len|char_length(TEXT)": "length({0})",
    "strlen(TEXT)": "octet_length({0})",
    "lower|lcase(TEXT)": _lower("{0}"),
    "upper|ucase(TEXT)": "if(length(upper({0})) = length({0}), upper({0}), array_join(transform("
    f"{_CHARACTERS}, _c -> if(length(upper(_c)) = 1, upper(_c), translate(_c, {_CAPITALS}))), ''))",
    **{
        f"{name}(TEXT)": f"trim({side} {_SPACES} from {{0}})"
        for name, side in (("trim", "both"), ("ltrim", "leading"), ("rtrim", "trailing"))
    },
    **{
        f"{name}(TEXT, TEXT)": f"trim({side} {{1}} from {{0}})"
        for name, side in (("trim", "both"), ("ltrim", "leading"), ("rtrim", "trailing"))
    },
    "trim(both TEXT from TEXT)": "trim(both {0} from {1})",
    "trim(leading TEXT from TEXT)": "trim(leading {0} from {1})",
    "trim(trailing TEXT from TEXT)": "trim(trailing {0} from {1})",
    "left(TEXT, COUNT)": "left({0}, if({1} < 0, length({0}) + {1:integer}, {1:integer}))",
    "right(TEXT, COUNT)": "if({1} is null, null, right({0}, if({1} < 0, length({0}) + {1:integer}, {1:integer})))",
    "substring|substr(TEXT, COUNT)": "substring({0}, {1:integer})",
    "substring|substr(TEXT, COUNT, COUNT)": _SUBSTRING,
    "TEXT[COUNT:COUNT]": sliced("substring", "length"),
    "TEXT[COUNT:]": sliced("substring", "length", last="-1"),
    "TEXT[:COUNT]": sliced("substring", "length", "1", "{1:integer}"),
    "TEXT[COUNT]": sliced("substring", "length", last="{1:integer}"),
    "lpad(TEXT, COUNT, TEXT)": "lpad({0}, greatest({1:integer}, {1:integer} * 0), {2})",
    "rpad(TEXT, COUNT, TEXT)": "rpad({0}, greatest({1:integer}, {1:integer} * 0), {2})",
    "repeat(TEXT, COUNT)": "repeat({0}, {1:integer})",
    "replace(TEXT, TEXT, TEXT)": "replace({all})",
    "contains(TEXT, TEXT)": "contains({all})",
    "starts_with|prefix(TEXT, TEXT)": "startswith({all})",
    "ends_with|suffix(TEXT, TEXT)": "endswith({all})",
    "strpos|instr(TEXT, TEXT)": "instr({all})",
    "position(TEXT in TEXT)": "instr({1}, {0})",
    "string_split|str_split|split(TEXT, TEXT)": _SPLIT,
    "split_part(TEXT, TEXT, COUNT)": "if({0} is null or {1} is null or {2} is null, null, "
    f"coalesce(try_element_at({_SPLIT}, nullif({{2:integer}}, 0)), ''))",
    "chr(COUNT)": "decode(unhex(lpad(hex({0:integer}), 8, '0')), 'utf-32')",
    "ascii(TEXT)": "ascii({0})",
    "md5(TEXT)": "md5({0})",
    "sha256(TEXT)": "sha2({0}, 256)",
    "TEXT like TEXT": _like("{0}", "{1}"),
    "TEXT not like TEXT": "not " + _like("{0}", "{1}"),
    "TEXT ilike TEXT": _like(_lower("{0}"), _lower("{1}")),
    "TEXT not ilike TEXT": "not " + _like(_lower("{0}"), _lower("{1}")),
    "regexp_matches(TEXT, REGEX)": formats.matches(),
    "regexp_matches(TEXT, REGEX, 'i')": formats.matches(ignore_case=True),
    "regexp_full_match(TEXT, REGEX)": formats.matches(r"\A(?:{})\z"),
    "regexp_extract(TEXT, REGEX)": formats.extract,
    "regexp_extract(TEXT, REGEX, GROUP)": formats.extract,
    "regexp_replace(TEXT, REGEX, REPLACEMENT)": formats.replace_first,
    "regexp_replace(TEXT, REGEX, REPLACEMENT, 'g')": formats.replace_all,
}
