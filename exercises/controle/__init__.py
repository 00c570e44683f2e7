"""The functions of the supervised test, which has eight variants.

Each module builds its exercise from `variant`, whose attributes are the names in capitals that the first
cell of source/controle/controle.ipynb sets: the dictionaries' keys, the labels, the rules and the examples.
"""
