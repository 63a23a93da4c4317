"""The parameters of the built-in methods and backbones."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from fairbench.plugin import PER_RUN, Params, TrainingParams, Weight
from fairbench_methods.defaults import BY_BACKBONE, TUNED


class DnnParams(Params):
    final_relu: bool = Field(
        False, description="End the second layer in a ReLU, as the paper does."
    )


class GbdtParams(Params):
    trees: int = Field(150, ge=1, le=100_000, description="Boosting rounds.")
    leaves: int = Field(12, ge=2, le=4096, description="Leaves a tree.")
    shrinkage: float = Field(0.12, gt=0, le=1, description="The share of each tree that is added.")
    min_leaf: int = Field(20, ge=1, description="The fewest rows in a leaf.")
    l2: float = Field(3.0, ge=0, description="Penalty on leaves' values.")


class RankerParams(Params):
    word_size: int = Field(
        300, ge=1, le=4096, description="Size of word vectors, if no file gives it."
    )
    attention: int = Field(200, ge=1, le=4096, description="Width of additive attention.")


class NamlParams(RankerParams):
    category_size: int = Field(100, ge=1, le=4096, description="Size of the category embeddings.")


class LsturParams(RankerParams):
    user_masking: float = Field(
        0.5, ge=0, le=1, description="How often training hides a user's vector."
    )


class NrmsParams(RankerParams):
    heads: int = Field(16, ge=1, le=256, description="Attention heads; hidden is a multiple of it.")


class ErmParams(TrainingParams):
    backbone: str = Field("dnn", description="The model that makes the representation.")
    hidden: int = Field(
        256, ge=1, le=16_384, description="Width of the backbone; for fm, its factors."
    )
    dropout: float = Field(
        0.2, ge=0, lt=1, description="Share of hidden units dropped in training."
    )

    method: ClassVar[str] = "erm"

    @classmethod
    def row_name(cls, given: dict[str, Any]) -> str:
        return cls.method

    @model_validator(mode="before")
    @classmethod
    def _fill_tuned_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        backbone = str(given.get("backbone", cls.model_fields["backbone"].default))
        tuned = TUNED.get((cls.row_name(given), backbone), {})
        shared = {k: v for k, v in BY_BACKBONE.get(backbone, {}).items() if k in cls.model_fields}
        return shared | tuned | given


class ThresholdParams(ErmParams):
    threshold: float = Field(
        0.5, gt=0, lt=1, description="The probability above which a row is predicted positive."
    )


class AlParams(ErmParams):
    adversarial_weight: Weight = Field(0.4, description="λ, the strength of the reversed gradient.")
    adversary_decay: Weight = Field(1.0, description="L2 penalty on the discriminator's weights.")
    adversary_hidden: int = Field(
        0, ge=0, le=16_384, description="Width of the discriminator's hidden layer; 0 for none."
    )
    normalise_adversary: bool = Field(
        True, description="Centre and bound what the discriminator sees."
    )
    mean_over_known: bool = Field(
        True, description="Average attribute losses over known rows, not over the whole batch."
    )

    method: ClassVar[str] = "al"


class DalParams(AlParams):
    orthogonality_weight: Weight = Field(1.0, description="Weight of the towers' cosine, L_O.")
    centre_aware: bool = Field(
        True, description="Centre and detach the bias-aware tower before the task head sees it."
    )

    method: ClassVar[str] = "dal"


class StParams(DalParams):
    base: Literal["al", "dal"] = Field("al", description="The method to train on the guesses.")
    confidence: Annotated[float, PER_RUN] = Field(
        0.9, ge=0, le=1, description="The least probability at which a guess is kept."
    )
    predictor_steps: int = Field(
        100,
        ge=1,
        description="Steps, rounded up to whole epochs, that fit the attribute predictor.",
    )

    @classmethod
    def row_name(cls, given: dict[str, Any]) -> str:
        return f"{given.get('base', cls.model_fields['base'].default)}+st"


class SemiFairVaeParams(DalParams):
    latent: int = Field(16, ge=1, le=16_384, description="Size of the VAE's latent vector h.")
    aware_entropy_weight: Weight = Field(1.0, description="Weight of the bias-aware entropy H(ẑ).")
    free_entropy_weight: Weight = Field(1.0, description="Weight of the bias-free entropy H(z̃).")
    decode_aware: bool = Field(True, description="Let ẑ weight the decoding of unknown rows.")
    decode_free: bool = Field(True, description="Give the decoder z̃ on unknown rows.")
    unlabelled_share: Annotated[float, PER_RUN] = Field(
        1.0, ge=0, le=1, description="The share of unknown rows that the VAE's terms use."
    )
    scale_kl: bool = Field(True, description="Divide the KL term by the number of features.")

    method: ClassVar[str] = "semi-fairvae"
