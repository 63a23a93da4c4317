"""MovieLens as a click log: a rating is a click, shown beside movies that the user did not rate."""

import csv
import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairbench.plugin import ClickLog, InputError
from fairbench_datasets.clicks.params import MovielensParams
from fairbench_datasets.clicks.timing import histories, split_within_users

Folder = Path | zipfile.Path
RATING = ["user", "item", "rating", "time"]


def load_100k(params: MovielensParams, stored: Path | None = None) -> ClickLog:
    folder = params.path or Path(stored or "").parent
    genres = list(_read(folder, "u.genre", "|", ["name", "number"])["name"])
    movies = _read(folder, "u.item", "|", ["id", "title", "release", "video", "url", *genres])
    movies["genres"] = [
        "|".join(np.array(genres)[row]) for row in (movies[genres] == "1").to_numpy()
    ]
    users = _read(folder, "u.user", "|", ["id", "age", "gender", "occupation", "zip"])
    return _as_log(movies, users, _read(folder, "u.data", "\t", RATING), "u.data", params)


def load_1m(params: MovielensParams, stored: Path | None = None) -> ClickLog:
    folder: Folder = params.path or zipfile.Path(stored or "", "ml-1m/")
    movies = _read(folder, "movies.dat", "::", ["id", "title", "genres"])
    users = _read(folder, "users.dat", "::", ["id", "gender", "age", "occupation", "zip"])
    return _as_log(movies, users, _read(folder, "ratings.dat", "::", RATING), "ratings.dat", params)


def _read(folder: Folder, name: str, separator: str, columns: list[str]) -> pd.DataFrame:
    """Indexed by line."""
    if not (folder / name).is_file():
        raise InputError(f"there is no file {folder / name}.")
    text = (
        (folder / name).read_text(encoding="latin-1").removeprefix("ï»¿").replace(separator, "\t")
    )
    options: dict[str, Any] = {"quoting": csv.QUOTE_NONE, "skip_blank_lines": False, "dtype": str}
    rows: pd.DataFrame = pd.read_csv(
        io.StringIO(text), sep="\t", names=columns, index_col=False, **options
    )
    return rows.set_axis(rows.index + 1).dropna(how="all")


def _as_log(
    movies: pd.DataFrame,
    users: pd.DataFrame,
    ratings: pd.DataFrame,
    name: str,
    params: MovielensParams,
) -> ClickLog:
    user = pd.Index(users["id"]).get_indexer(pd.Index(ratings["user"]))
    item = pd.Index(movies["id"]).get_indexer(pd.Index(ratings["item"]))
    time = pd.to_numeric(ratings["time"], errors="coerce").to_numpy()
    for what, is_wrong in (("user", user < 0), ("item", item < 0), ("time", np.isnan(time))):
        if is_wrong.any():
            line = ratings.index[int(is_wrong.argmax())]
            raise InputError(f"{name}:{line}: unknown {what} '{ratings[what][line]}'.")
    order = np.lexsort((time, user))
    user, item, time = user[order], item[order], time[order]
    split = split_within_users(user, time)
    negatives = _unrated(user, item, split["test"], len(movies), params)
    items = {
        "title": movies["title"],
        "abstract": movies["genres"],
        "category": movies["genres"].str.split("|").str[0],
        "subcategory": movies["genres"],
    }
    # The click takes a random place, so that no method gains from the candidates' order.
    clicked = np.random.default_rng(params.data_seed).permuted(
        np.tile(np.arange(1 + params.negatives) == 0, (len(user), 1)), axis=1
    )
    candidates = np.empty(clicked.shape, np.int32)
    candidates[clicked], candidates[~clicked] = item, negatives.ravel()
    return ClickLog(
        items=pd.DataFrame(items),
        attribute=users["gender"],
        user=user,
        history=histories(
            pd.DataFrame({"user": user, "time": time, "item": item}), user, time, params.history
        ),
        starts=np.arange(len(user) + 1) * (1 + params.negatives),
        candidates=candidates.ravel(),
        clicked=clicked.ravel(),
        **split,
        **params.text,
    )


def _unrated(
    user: NDArray[Any],
    item: NDArray[Any],
    test: NDArray[np.bool_],
    n_items: int,
    params: MovielensParams,
) -> NDArray[np.int32]:
    """Distinct unrated movies for each rating. Earlier parts know nothing of test ratings."""
    negatives = np.empty((len(user), params.negatives), np.int32)
    for rows in np.split(np.arange(len(user)), np.flatnonzero(np.diff(user)) + 1):
        random = np.random.default_rng([params.data_seed, int(user[rows[0]])])
        for part, known in ((rows[~test[rows]], rows[~test[rows]]), (rows[test[rows]], rows)):
            unrated = random.permutation(np.setdiff1d(np.arange(n_items), item[known]))
            if len(unrated) < params.negatives:
                raise InputError(f"a user has only {len(unrated)} unrated movies. Lower negatives.")
            first = random.integers(len(unrated), size=(len(part), 1))
            negatives[part] = unrated[(first + np.arange(params.negatives)) % len(unrated)]
    return negatives
