"""The parameters of the ranking datasets."""

from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from fairbench.plugin import Params


class LogParams(Params):
    history: int = Field(50, ge=1, le=1000, description="How many of the latest clicks to keep.")
    title_words: int = Field(30, ge=1, le=1000, description="How many words of a title to keep.")
    abstract_words: int = Field(50, ge=1, le=1000, description="And of an abstract.")
    word_vectors: Path | None = Field(None, description="A file in GloVe's text format.")

    @property
    def text(self) -> dict[str, Any]:
        return self.model_dump(include={"title_words", "abstract_words", "word_vectors"})


class MovielensParams(LogParams):
    path: Path | None = Field(None, description="A folder with the files, in place of the store.")
    negatives: int = Field(20, ge=1, le=1000, description="Unrated movies beside each rating.")
    data_seed: int = Field(0, ge=0, description="Draws them, alike for every run.")


class NewsParams(LogParams):
    path: Path = Field(description="The folder, relative to the suite.")
    test_from: datetime | None = Field(
        None, description="The moment at which the test part starts."
    )
    test_days: float | None = Field(
        None, gt=0, description="Or its length; by default, the last fifth."
    )

    @model_validator(mode="after")
    def _one_cut(self) -> Self:
        if self.test_from and self.test_days:
            raise ValueError("give test_from or test_days, not both.")
        return self


class MindParams(NewsParams):
    users: Path | None = Field(None, description="A table of user ids and attributes.")
    user_column: str = Field("user_id", description="Its column of ids.")
    sensitive: str = Field("gender", description="Its column of attributes.")


class SyntheticParams(LogParams):
    users: int = Field(600, ge=10, le=1_000_000, description="The number of users.")
    items: int = Field(300, ge=50, le=1_000_000, description="The number of items.")
    impressions: int = Field(12_000, ge=50, le=10_000_000, description="Each has one click.")
    candidates: int = Field(10, ge=2, le=300, description="The items in an impression.")
    preference: float = Field(1.0, ge=0, le=10, description="How far gender sways taste.")
    data_seed: int = Field(0, ge=0, description="Draws the log.")
