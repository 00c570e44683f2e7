"""Comments are told from code in every language."""

import pytest

from autograder.run.comments import comments_in, without_comments


@pytest.mark.parametrize(
    ("code", "kept", "comments"),
    [
        ("x = 7 // 2  # half", "x = 7 // 2  ", ["# half"]),
        ('print("# no", \'\', "\\"#") #yes', 'print("# no", \'\', "\\"#") ', ["#yes"]),
        ('def f():\n    """Why."""\n    return 1', "def f():\n\n    return 1", ['    """Why."""']),
        ('text = f"""a\n# b\n"""\nx = 1', 'text = f"""a\n# b\n"""\nx = 1', []),
        ("mot = l'arbre # c'est lui", "mot = l'arbre ", ["# c'est lui"]),
        ("#include <stdio.h>\nint x; // one", "#include <stdio.h>\nint x;", [" // one"]),
        ("/* a\nb */ // c\n/* never closed", "\n", ["/* a\nb */", " // c", "/* never closed"]),
    ],
)
def test_comments_are_told_from_code(code, kept, comments):
    assert (without_comments(code), comments_in(code)) == (kept, comments)
