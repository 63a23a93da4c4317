"""Generated clicks. Users have tastes for ten topics, which gender sways by `preference`."""

import numpy as np
import pandas as pd

from fairbench.plugin import ClickLog
from fairbench_datasets.clicks.params import SyntheticParams
from fairbench_datasets.clicks.timing import histories, split_within_users

TOPICS = 10


def load(params: SyntheticParams) -> ClickLog:
    random = np.random.default_rng(params.data_seed)
    is_female = random.random(params.users) < 0.5
    lean = np.outer(2 * is_female - 1, np.linspace(-1, 1, TOPICS))
    taste = 1.5 * random.normal(size=(params.users, TOPICS)) + params.preference * lean
    topic = np.arange(params.items) % TOPICS
    user = random.integers(params.users, size=params.impressions)
    # As in real logs, a few items are shown far more often than the rest.
    exposure = 1 / np.arange(20, 20 + params.items)
    shown = random.choice(params.items, (len(user), params.candidates), p=exposure / exposure.sum())
    choice = (taste[user[:, None], topic[shown]] + random.gumbel(size=shown.shape)).argmax(1)
    time, item = np.arange(len(user)), shown[np.arange(len(user)), choice]
    vocabulary = max(5, params.items // 15)
    words = random.integers(vocabulary, size=(params.items, params.title_words))
    titles = [
        " ".join(f"t{own}w{word}" for word in row) for own, row in zip(topic, words, strict=True)
    ]
    clicks = pd.DataFrame({"user": user, "time": time, "item": item})
    return ClickLog(
        items=pd.DataFrame(
            {"title": titles, "abstract": "", "category": topic, "subcategory": topic}
        ),
        attribute=pd.Series(np.where(is_female, "female", "male")),
        user=user,
        history=histories(clicks, user, time, params.history),
        starts=np.arange(len(user) + 1) * params.candidates,
        candidates=shown.ravel().astype(np.int32),
        clicked=np.equal.outer(choice, np.arange(params.candidates)).ravel(),
        **split_within_users(user, time),
        **params.text,
    )
