"""Run a copy in a sandbox, gather the evidence on each question, and make its mark.

`mark_copy.py` is the way in. It goes through two phases, and only the first runs any student code:

1. `gathering.py` makes one `QuestionEvidence` (`records.py`) for each question. It relies on:

       scenarios.py          the cells to run, in the order in which the student ran them
       repairs.py            other scenarios, for a copy whose answer does not work as it stands
       runs.py               running a scenario, and judging its outcomes
       best_runs.py          choosing the run that counts for each test
       plain_runs.py         in place of that and the next, for an assignment written for nbgrader alone
       further_runs.py       running it again: on the hidden cases, or with the master's earlier functions
       hidden_cases.py       the listed mistakes, on the hidden cases
       hard_coding.py        programs that hold the expected outputs
       missing_features.py   what the sandbox could not give the copy
       shown.py              the outputs and the figures of what the teacher marks
       closed_items.py       the short answers of written questions

2. `decision.py` makes each `Mark` (`mark.py`) from that record alone. It relies on:

       earned.py             the points that the evidence proves
       referral.py           whether the answer waits for the teacher
       concerns.py           why the teacher should look at an answer, or at the whole copy

Where an assignment has several notebooks, each is marked so, and `joining.py` makes one copy of them.
"""
