"""The 37 Pokémon of the lycée lesson: 28 of type Feu, then 9 of type Roche.

Speed and defence are the base statistics of the games: plain facts, under no licence. Pokémon and
the characters' names are trademarks of Nintendo. The order of the rows decides between equal distances.
"""

from typing import TypedDict


class Pokemon(TypedDict):
    nom: str
    vitesse: int
    defense: int
    type: str


table_pokemons: list[Pokemon] = [
    {"nom": "Salamèche", "vitesse": 65, "defense": 43, "type": "Feu"},
    {"nom": "Reptincel", "vitesse": 80, "defense": 58, "type": "Feu"},
    {"nom": "Goupix", "vitesse": 65, "defense": 40, "type": "Feu"},
    {"nom": "Feunard", "vitesse": 100, "defense": 75, "type": "Feu"},
    {"nom": "Caninos", "vitesse": 60, "defense": 45, "type": "Feu"},
    {"nom": "Arcanin", "vitesse": 95, "defense": 80, "type": "Feu"},
    {"nom": "Ponyta", "vitesse": 90, "defense": 55, "type": "Feu"},
    {"nom": "Galopa", "vitesse": 105, "defense": 70, "type": "Feu"},
    {"nom": "Magmar", "vitesse": 93, "defense": 57, "type": "Feu"},
    {"nom": "Pyroli", "vitesse": 65, "defense": 60, "type": "Feu"},
    {"nom": "Héricendre", "vitesse": 65, "defense": 43, "type": "Feu"},
    {"nom": "Feurisson", "vitesse": 80, "defense": 58, "type": "Feu"},
    {"nom": "Typhlosion", "vitesse": 100, "defense": 78, "type": "Feu"},
    {"nom": "Limagma", "vitesse": 20, "defense": 40, "type": "Feu"},
    {"nom": "Magby", "vitesse": 83, "defense": 37, "type": "Feu"},
    {"nom": "Entei", "vitesse": 100, "defense": 85, "type": "Feu"},
    {"nom": "Poussifeu", "vitesse": 45, "defense": 40, "type": "Feu"},
    {"nom": "Chartor", "vitesse": 20, "defense": 140, "type": "Feu"},
    {"nom": "Ouisticram", "vitesse": 61, "defense": 44, "type": "Feu"},
    {"nom": "Maganon", "vitesse": 83, "defense": 67, "type": "Feu"},
    {"nom": "Gruikui", "vitesse": 45, "defense": 45, "type": "Feu"},
    {"nom": "Flamajou", "vitesse": 64, "defense": 48, "type": "Feu"},
    {"nom": "Flamoutan", "vitesse": 101, "defense": 63, "type": "Feu"},
    {"nom": "Darumarond", "vitesse": 50, "defense": 45, "type": "Feu"},
    {"nom": "Darumacho", "vitesse": 95, "defense": 55, "type": "Feu"},
    {"nom": "Aflamanoir", "vitesse": 65, "defense": 66, "type": "Feu"},
    {"nom": "Feunnec", "vitesse": 60, "defense": 40, "type": "Feu"},
    {"nom": "Roussil", "vitesse": 73, "defense": 58, "type": "Feu"},
    {"nom": "Simularbre", "vitesse": 30, "defense": 115, "type": "Roche"},
    {"nom": "Tarinor", "vitesse": 30, "defense": 135, "type": "Roche"},
    {"nom": "Regirock", "vitesse": 50, "defense": 200, "type": "Roche"},
    {"nom": "Kranidos", "vitesse": 58, "defense": 40, "type": "Roche"},
    {"nom": "Charkos", "vitesse": 58, "defense": 60, "type": "Roche"},
    {"nom": "Manzaï", "vitesse": 10, "defense": 95, "type": "Roche"},
    {"nom": "Nodulithe", "vitesse": 15, "defense": 85, "type": "Roche"},
    {"nom": "Géolithe", "vitesse": 20, "defense": 105, "type": "Roche"},
    {"nom": "Gigalithe", "vitesse": 25, "defense": 130, "type": "Roche"},
]
