"""Numbers and dates as people write them. Each function takes a column's distinct texts."""

import re
import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

Decimal = Literal[".", ","]
Numbers = NDArray[np.float64]
DATE_LIKE = (
    r"[0-9]{1,4}[-/. ][0-9a-z]{1,9}[-/., ]+[0-9]{2}|^[0-9]{4}-|[a-z]{3} [0-9]{1,2},? [0-9]{4}"
)


def as_numbers(texts: "pd.Series[str]", decimal: Decimal) -> Numbers:
    """NaN where a text is no number with this decimal mark."""
    other = "," if decimal == "." else "."
    bare = texts.str.replace("[$€£¥%]|^(?:usd|eur|gbp)|(?:usd|eur|gbp)$", "", regex=True)
    bare = bare.str.strip().str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    bare = bare.str.replace(r"^([0-9.,]+)-$", r"-\1", regex=True).str.replace("- ", "-")
    thousands = f"[{other} '\u2019]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{2,3}})*{thousands}[0-9]{{3}}"
    fits = bare.str.fullmatch(
        rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"
    )
    plain = bare.where(fits, "nan").str.replace(thousands, "", regex=True).str.replace(",", ".")
    is_percent = texts.str.endswith("%") & fits & ~plain.str.contains("e")
    return np.array(plain.where(~is_percent, plain + "e-2").tolist(), np.float64)


def date_readings(texts: "pd.Series[str]", given: str | None) -> dict[str, Numbers]:
    """Days since 1970 under each format that the first texts suggest; NaN where it does not fit."""
    dated = texts[texts.str.contains(DATE_LIKE)]
    if len(dated) < len(texts) / 2 and not given:
        return {}
    upper, formats = texts.str.upper(), ["ISO8601", given or "ISO8601"]
    if not given:
        with warnings.catch_warnings(action="ignore"):
            # pandas knows month names only in title case, and AM, PM and zones only in capitals.
            for text in dated[:20].str.upper().str.replace("[A-Z]{3,}", _titled, regex=True):
                guesses = (guess_datetime_format(text, dayfirst) for dayfirst in (False, True))
                formats += [each for each in guesses if each and not each.startswith("%Y-")]
        formats = [each for each in formats if not each.startswith(("%Y/%d", "%Y.%d"))]
        formats += [
            f"{a}{mark}{b}{mark}%y"
            for a, b in (("%m", "%d"), ("%d", "%m"), ("%d", "%b"))
            for mark in "/.-"
        ]
    return {
        each: days(pd.to_datetime(upper, format=each, errors="coerce", utc=True))
        for each in dict.fromkeys(formats)
    }


def _titled(word: re.Match[str]) -> str:
    return word[0] if word[0] in ("UTC", "GMT") else word[0].title()


def days(moments: "pd.Series[Any]") -> Numbers:
    elapsed = moments - pd.Timestamp(0, tz="UTC")
    return np.asarray(elapsed.dt.total_seconds() / 86_400, np.float64)
