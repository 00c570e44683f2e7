"""The stages, written out so that a test notices one that goes missing."""

STAGES = [
    "01_distances",
    "02_voisins",
    "03_vote",
    "04_confusion",
    "05_pipeline",
    "06_choisir_k",
    "07_textures",
]
