"""What the outcomes of an answer show. Hints (`diagnosis/`) and points (`score/`) are both drawn from this.

outputs.py        reads the words and numbers out of a program's output
presentation.py   tells a right result in the wrong form from a wrong result
parts.py          splits an output into its parts, and checks each part against the one before
fingerprints.py   turns wrong results into short digests
mistakes.py       compares those digests with the ones stored for each listed mistake
results.py        measures how right the main results are, and how right a guess would be
"""
