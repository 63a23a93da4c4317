"""A folder in the format of MIND: behaviors.tsv and news.tsv, there or in its subfolders."""

from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairbench.plugin import NO_ITEM, ClickLog, InputError
from fairbench.tables import read_sheet, read_text
from fairbench_datasets.clicks.params import MindParams
from fairbench_datasets.clicks.timing import split_at_a_moment

TIME_FORMATS = ("%m/%d/%Y %I:%M:%S %p", "ISO8601")


def load(params: MindParams) -> ClickLog:
    news: dict[str, list[str]] = {}
    for place, (id, *cells) in _rows(params.path, "news*.tsv", 4):
        if news.setdefault(id, own := [*cells, ""][:4])[:3] != own[:3]:
            raise InputError(
                f"{place}: the item {id} is listed again with another title or category."
            )
    items = {id: position for position, id in enumerate(news)}
    shown = {
        f"{id}-{click}": 2 * position + click for id, position in items.items() for click in (0, 1)
    }
    users: dict[str, int] = {}
    user, starts, history, marked = array("q"), array("q", [0]), array("i"), array("i")
    places, times = [], []
    for place, cells in _rows(params.path, "behaviors*.tsv", 5):
        try:
            earlier = [items[id] for id in cells[3].split()][-params.history :]
            marked.extend([shown[each] for each in cells[4].split()])
        except KeyError as error:
            [given] = error.args
            if given in items or given.rpartition("-")[0] in items:
                raise InputError(
                    f"{place}: '{given}' should end in -0 or -1, for a click."
                ) from None
            raise InputError(f"{place}: the item '{given}' is not in news.tsv.") from None
        if len(marked) == starts[-1]:
            raise InputError(f"{place}: the impression has no candidates.")
        history.extend(earlier + [NO_ITEM] * (params.history - len(earlier)))
        user.append(users.setdefault(cells[1], len(users)))
        starts.append(len(marked))
        places.append(place)
        times.append(cells[2])
    time = _times(times, places)
    arrays: dict[str, Any] = {"user": np.array(user), "starts": np.array(starts)}
    candidates, clicked = np.array(marked) // 2, np.array(marked) % 2 == 1
    past = np.array(history).reshape(len(user), -1)
    impression = arrays["starts"].searchsorted(np.flatnonzero(clicked), "right") - 1
    clicks = (
        pd.Series(time[impression])
        .groupby(arrays["user"][impression] * len(items) + candidates[clicked])
        .min()
    )
    split = split_at_a_moment(time, params)
    if removed := _remove_later_clicks(past, arrays["user"] * len(items), time, clicks):
        split["notes"]["later clicks found in histories, left out"] = f"{removed:,}"
    return ClickLog(
        items=pd.DataFrame(
            list(news.values()), columns=["category", "subcategory", "title", "abstract"]
        ),
        attribute=_attributes(list(users), params),
        history=past,
        candidates=candidates,
        clicked=clicked,
        **arrays,
        **split,
        **params.text,
    )


def _rows(folder: Path, pattern: str, width: int) -> Iterator[tuple[str, list[str]]]:
    """Quotes mean nothing in this format, so a title may hold any."""
    paths = sorted([*folder.glob(pattern), *folder.glob(f"*/{pattern}")])
    if not paths:
        raise InputError(f"there is no {pattern.replace('*', '')} in {folder} or its subfolders.")
    for path in paths:
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if line.strip():
                cells = [cell.strip() for cell in line.split("\t")]
                if len(cells) < width:
                    raise InputError(
                        f"{path}:{number}: expected {width} cells between tabs, not {len(cells)}."
                    )
                yield f"{path}:{number}", cells


def _times(texts: list[str], places: list[str]) -> NDArray[np.datetime64]:
    readings = [
        pd.to_datetime(texts, format=each, errors="coerce", utc=True) for each in TIME_FORMATS
    ]
    time = min(readings, key=lambda each: np.count_nonzero(each.isna()))
    if time.isna().any():
        at = int(time.isna().argmax())
        raise InputError(f"{places[at]}: '{texts[at]}' is no time like 11/15/2019 10:22:32 AM.")
    return time.tz_localize(None).to_numpy()


def _remove_later_clicks(
    history: NDArray[np.int32],
    base: NDArray[Any],
    time: NDArray[Any],
    first_clicks: "pd.Series[Any]",
) -> int:
    """Histories carry no times. An item that the log shows the user clicking only later goes."""
    removed, times = 0, np.append(first_clicks.to_numpy(time.dtype), np.datetime64("NaT"))
    for column in history.T:
        is_later = times[first_clicks.index.get_indexer(pd.Index(base + column))] >= time
        removed += int((is_later & (column != NO_ITEM)).sum())
        column[is_later] = NO_ITEM
    if removed:
        history[:] = np.take_along_axis(
            history, np.argsort(history == NO_ITEM, 1, kind="stable"), 1
        )
    return removed


def _attributes(users: list[str], params: MindParams) -> "pd.Series[Any]":
    if params.users is None:
        return pd.Series([None] * len(users), dtype=object)
    sheet = read_sheet(params.users, [params.user_column, params.sensitive])
    ids = sheet[params.user_column]
    given = (
        pd.DataFrame({"id": ids.spellings, "group": sheet[params.sensitive].words})
        .dropna()
        .drop_duplicates()
    )
    if given["id"].duplicated().any():
        row = int(given.index[given["id"].duplicated()][0])
        raise InputError(f"{ids.place(row)}: the user {given['id'][row]} has two attributes.")
    attribute = given.set_index("id")["group"].reindex(users)
    if attribute.isna().all():
        raise InputError(f"no id in {params.users} is a user of the log, such as {users[0]}.")
    return attribute
