"""The student's own project: a CSV file, a guarded test set, and checks on method."""

from voisins.projet.lecture import charger, copier_l_exemple
from voisins.projet.methode import Projet

__all__ = ["Projet", "charger", "copier_l_exemple"]
