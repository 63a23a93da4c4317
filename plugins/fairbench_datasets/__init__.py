"""The built-in datasets."""

from collections.abc import Iterator

from pydantic import Field

from fairbench.plugin import DatasetSpec, Params, hookimpl


class AdultParams(Params):
    sensitive_as_feature: bool = Field(
        False, description="Give sex to the models as a feature, in every row, hidden or not."
    )


@hookimpl
def fairbench_datasets() -> Iterator[DatasetSpec]:
    yield DatasetSpec(
        "adult",
        "fairbench_datasets.adult:load",
        summary="US census incomes over $50K, by sex, with UCI's fixed test split.",
        citation="Becker and Kohavi (1996). Adult. UCI Machine Learning Repository. CC BY 4.0.",
        params=AdultParams,
    )
