"""The parameters of `recover` and of the baselines from outside the two papers.

suites/leaderboard-tuning.yaml chose the baselines' defaults.
"""

from typing import ClassVar, Literal

from pydantic import Field

from fairbench.plugin import Weight
from fairbench_methods.params import AlParams, ErmParams

Constraint = Literal["dp", "opp", "odds"]


class WrapperParams(ErmParams):
    backbone: str = Field("gbdt", description="The model that it wraps.")


class ReweighingParams(WrapperParams):
    strength: float = Field(1.5, ge=0, le=10, description="The power to which weights are raised.")


class JiangNachumParams(WrapperParams):
    rounds: int = Field(5, ge=1, le=1000, description="How often the weights are updated.")
    step: float = Field(3.0, gt=0, description="η, the multipliers' step.")


class ReductionParams(WrapperParams):
    constraint: Constraint = Field("dp", description="The gap to bound.")
    bound: float = Field(0.07, ge=0, le=1, description="How far a group may lie from all rows.")
    rounds: int = Field(50, ge=1, le=1000, description="Fairlearn's max_iter.")


class ThresholdOptimizerParams(WrapperParams):
    constraint: Constraint = Field("dp", description="The gap to close.")
    tolerance: float = Field(0.08, ge=0, le=1, description="The gap to allow; 0 with odds.")


class RecoverParams(WrapperParams):
    max_dp_gap: float | None = Field(None, ge=0, le=1, description="The budget for dp_gap.")
    max_opp_gap: float | None = Field(None, ge=0, le=1, description="The budget for opp_gap.")
    caution: float = Field(1.0, ge=0, le=5, description="Standard errors to aim inside a budget.")


class DiffDpParams(ErmParams):
    fairness_weight: Weight = Field(0.5, description="Weight of the fairness term.")

    method: ClassVar[str] = "diffdp"


class HsicParams(DiffDpParams):
    fairness_weight: Weight = Field(8.0, description="Weight of the HSIC.")
    bandwidth: float = Field(0.5, gt=0, description="Of the Gaussian kernel on probabilities.")

    method: ClassVar[str] = "hsic"


class CglParams(DiffDpParams):
    fairness_weight: Weight = Field(0.3, description="Weight of diffdp's term.")

    method: ClassVar[str] = "cgl"


class LaftrParams(AlParams):
    adversarial_weight: Weight = Field(25.0, description="γ, the adversary's weight.")
    adversary_decay: Weight = Field(1.5, description="L2 penalty on the adversary's weights.")
    constraint: Literal["dp", "opp"] = Field("dp", description="The gap that the adversary bounds.")
    reconstruction_weight: Weight = Field(0.0, description="β, the decoder's weight.")

    method: ClassVar[str] = "laftr"
