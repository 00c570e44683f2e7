"""Model-written copies of `03_vote`, whose `vote` has faults of each sort that a teacher is shown."""

from tests.grading.copies import Copy, moodle

STAGE, VOTE, WRITTEN = "03_vote", "test_vote", "redaction_choix_de_k"
MARKUP = "<img src=x onerror='window.hijacked = true'>"
RIGHT = """def vote(etiquettes, classes):
    record = 0
    for classe in classes:
        voix = 0
        for etiquette in etiquettes:
            if etiquette == classe:
                voix = voix + 1
        if voix > record:
            record = voix
            elue = classe
    return elue"""
# It behaves as a listed mistake, so its line is not looked for until someone asks.
LAST_ON_A_TIE = RIGHT.replace("voix > record", "voix >= record")
# Each of its two faults, on lines 5 and 8, behaves as a listed mistake.
TWO_MISTAKES = """def vote(etiquettes, classes):
    # Je compte les voix.
    record = 0

    voix = 0
    for classe in classes:
        voix = voix + etiquettes.count(classe)
        if voix >= record:
            record = voix
            elue = classe
    return elue"""
NO_COLON = RIGHT.replace("== classe:", f"== classe  # {MARKUP}")
TWO_SLIPS = RIGHT.replace("in classes:", "in classes").replace("return elue", "return eleu")
BEYOND_MENDING = """def vote(etiquettes, classes):
    t = {}
    for e in etiquettes:
        t[e] = len(classes) + t.get(e, 3) * 2
    z = sorted(t.values())
    w = [classes[i % 2] for i in z]
    return w[-1] + etiquettes[0][:0]"""
VOTES = {
    "Ada": TWO_MISTAKES,
    "Bob": LAST_ON_A_TIE,
    "Cleo": NO_COLON,
    "Dan": TWO_SLIPS,
    "Eve": BEYOND_MENDING,
    "Fred": RIGHT,
}


def faulty_class(*names):
    """The files of Moodle's archive. Each student has prose, a right short answer and a wrong one."""
    copies = {}
    for name in names or VOTES:
        copy = Copy(STAGE).set("vote", VOTES[name]).set(WRITTEN, f"{name} pense que 2**3 {MARKUP}")
        copies[name] = copy.set("reponses_choix_de_k", 'type_k1 = "Roche"\ntype_k5 = "Roche"')
    return moodle(copies)
