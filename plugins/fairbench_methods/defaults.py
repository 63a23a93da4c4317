"""Defaults that depend on the backbone."""

from typing import Any

RANKING = {
    "learning_rate": 0.001,
    "adversarial_weight": 0.5,
    "batch_size": 64,
    "epochs": 2,
    "adversary_decay": 0.03,
    "orthogonality_weight": 0.01,
    "centre_aware": False,
}
BY_BACKBONE: dict[str, dict[str, Any]] = {
    "fm": {"hidden": 16},
    **dict.fromkeys(("naml", "lstur", "nrms"), RANKING),
}

# What suites/adult-tuning.yaml chose on validation rows, by table row and backbone.
TUNED: dict[tuple[str, str], dict[str, Any]] = {
    ("erm", "lr"): {"learning_rate": 0.01, "dropout": 0.1},
    ("al", "lr"): {"adversarial_weight": 3.0, "adversary_decay": 0.02, "learning_rate": 0.01},
    ("al+st", "lr"): {"adversarial_weight": 2.0, "adversary_decay": 0.02, "confidence": 0.9},
    ("dal", "lr"): {
        "adversarial_weight": 0.4,
        "adversary_decay": 1.0,
        "orthogonality_weight": 0.003,
    },
    ("dal+st", "lr"): {"adversarial_weight": 0.1, "orthogonality_weight": 0.003, "confidence": 0.9},
    ("semi-fairvae", "lr"): {
        "adversarial_weight": 0.8,
        "adversary_decay": 1.0,
        "orthogonality_weight": 0.003,
    },
    ("erm", "dnn"): {"learning_rate": 0.03, "dropout": 0.2},
    ("al", "dnn"): {"adversarial_weight": 9.0, "adversary_decay": 1.5, "learning_rate": 0.003},
    ("al+st", "dnn"): {"adversarial_weight": 9.0, "adversary_decay": 0.7, "confidence": 0.6},
    ("dal", "dnn"): {
        "adversarial_weight": 0.1,
        "adversary_decay": 1.0,
        "orthogonality_weight": 1.0,
    },
    ("dal+st", "dnn"): {"adversarial_weight": 0.1, "orthogonality_weight": 1.0, "confidence": 0.9},
    ("semi-fairvae", "dnn"): {
        "adversarial_weight": 0.1,
        "adversary_decay": 1.0,
        "orthogonality_weight": 1.0,
    },
    ("erm", "fm"): {"learning_rate": 0.03, "dropout": 0.0},
    ("al", "fm"): {"adversarial_weight": 2.0, "adversary_decay": 0.03, "learning_rate": 0.003},
    ("al+st", "fm"): {"adversarial_weight": 4.5, "adversary_decay": 0.01, "confidence": 0.6},
    ("dal", "fm"): {"adversarial_weight": 0.1, "adversary_decay": 0.5, "orthogonality_weight": 1.0},
    ("dal+st", "fm"): {"adversarial_weight": 0.1, "orthogonality_weight": 1.0, "confidence": 0.9},
    ("semi-fairvae", "fm"): {
        "adversarial_weight": 0.2,
        "adversary_decay": 1.0,
        "orthogonality_weight": 0.1,
    },
}
