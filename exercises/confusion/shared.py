"""What the exercises of stage 4 have in common."""

from exercises.shared import OWN_WORK

BY_HAND = OWN_WORK | {
    "sklearn": "Ce devoir se fait sans scikit-learn : c'est à vous d'écrire le calcul.",
}
