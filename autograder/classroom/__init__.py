"""The class link: a server from which a class works, hands in and reads its feedback.

It runs in a process of its own (`server.py`), and shares nothing with the teacher's desk but the class's
`link/link.db` (`store.py`). These modules each own some tables of it, and both sides use them:

    accounts.py      each student's code and sessions
    openings.py      which assignments are open, to whom and until when
    saved_work.py    the students' files
    hand_ins.py      what was handed in, or collected at the closing; `filing.py` takes it to the record
    progress.py      what the grader last saw in each student's work; `board.py` reads it for the teacher
    status.py        whether the link runs, and at which addresses

The rest is the server's alone: `served_class.py` is what its `handlers.py` share, `access.py` says what is
closed to a student, `publication.py` makes the course's files, `live_grader.py` runs the saved work, and
`throttle.py` limits requests.
"""
