import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.model import CannotGrade, ProgramCase, Reduction
from autograder.vpl.casefile import MAX_FILE_MB, format_cases, read_cases

CLEAN = "case=été\ninput=1\n2\noutput=a\nb\n\ncase=deux\ninput=3\noutput=4\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cases") / "essai.cases"

    def read(content, compare="strict"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [replace(case, line=0) for case in read_cases(path, compare)]

    return read


def test_every_key(read):
    text = """\
fail message = Relisez
#### Case = premier
Program to run = outil
program arguments = -k  3 "deux mots" 'a"b'c d"e ""
expected exit code = 2 ou 3
input = 1
x=3
output = "a"
Grade Reduction = 12.5 %
input=
output_2=/b/i
case=
grade reduction=1,5
output=2
"""
    assert read(text) == [
        ProgramCase(
            "premier",
            input=" 1\nx=3\n\n",
            outputs=(' "a"', "/b/i"),
            reduction=Reduction(12.5, percent=True),
            fail_message="Relisez",
            program="outil",
            arguments=("-k", "3", "deux mots", 'a"b', "c", 'd"e', ""),
            exit_code=2,
        ),
        ProgramCase("", outputs=("2",), reduction=Reduction(1, percent=False)),
    ]


def test_end_markers(read):
    text = "input end=FIN\noutput end=STOP\ncase=a\ninput=1\noutput=2FIN perdu\noutput=x\ncase=b\nSTOP\n"
    assert read(text) == [ProgramCase("a", "1\noutput=2", ("x\ncase=b",))]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("case=", "#### CASE = "),
        CLEAN.rstrip(),
        CLEAN + "\n\n",
        "# Titre : k=3\nauteur=moi\n\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it(read, content):
    assert read(content) == [ProgramCase("été", "1\n2\n", ("a\nb",)), ProgramCase("deux", "3\n", ("4",))]


@pytest.mark.parametrize("compare", ["strict", "vpl"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "ligne 1 : le fichier est vide"),
        ("Bonjour\n", "ligne 1 : aucune ligne « case= »"),
        (CLEAN.encode("utf-16"), "ligne 1 : ce n'est pas du texte en UTF-8"),
        ("case=a\noutput=1\noutput=/(a/\n", "ligne 3 : l'expression régulière est invalide : une parenthèse"),
        ("case=a\noutput=/usr/bin\n", "ligne 2 : .* seules les options i et m"),
        ("case=a\nvariation=B\noutput=1\n", "ligne 1 : aucun cas ne s'applique.* B"),
    ],
)
def test_unusable_files(read, content, message, compare):
    with pytest.raises(CannotGrade, match=f"essai.cases, {message}"):
        read(content, compare)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("case=a\noutput=été\n".encode("cp1252"), "ligne 2 : ce n'est pas du texte en UTF-8"),
        ("\ncase=a\ninput=1\nouput=2\n", "ligne 2 : ce cas n'a pas de ligne « output= »"),
        ("case=a\ninptu=1\noutput=2\n", "ligne 2 : la clé « inptu » n'existe pas. Écrivez « input= »"),
        ("case=a\noutput=2\nFail message=Non\n", "ligne 3 : ici, « fail message= » ferait partie de"),
        ("case=a\noutput=" + "x" * 300_000, "ligne 1 : la sortie attendue dépasse 256 Ko"),
    ],
    ids=range(5),
)
def test_strict_refuses_slips_that_would_fail_a_right_program(read, content, message):
    assert len(read(content, "vpl")) == 1
    with pytest.raises(CannotGrade, match=message):
        read(content)


def test_missing_and_oversized_files(read, tmp_path):
    with pytest.raises(CannotGrade, match="absent.cases : .* illisible"):
        read_cases(tmp_path / "absent.cases")
    with pytest.raises(CannotGrade, match="16 Mo"):
        read(b"\n" * (MAX_FILE_MB * 2**20 + 1))


def test_variations(read, monkeypatch):
    monkeypatch.setenv("VPL_VARIATION", " groupeA ")
    text = "case=a\nvariation=GROUPEa\noutput=1\ncase=b\nvariation=B\noutput=/(/\ncase=c\noutput=1\n"
    assert [case.name for case in read(text)] == ["a", "c"]


def test_only_vpl_cuts_long_input_lines(read):
    text = f"case=a\ninput={'x' * 5000}\n1\noutput=1\n"
    assert read(text, "vpl")[0].input == "x" * 4095 + "\n1\n"
    assert read(text)[0].input == "x" * 5000 + "\n1\n"


def test_files_that_teachers_wrote(real_cases, monkeypatch):
    def count(file, variation, compare):
        monkeypatch.setenv("VPL_VARIATION", variation)
        try:
            return len(read_cases(real_cases / file, compare))
        except CannotGrade:
            return 0

    for entry in json.loads((real_cases / "manifest.json").read_text(encoding="utf-8")):
        for variation, expected in entry.get("cases_by_variation", {"": entry["cases"]}).items():
            for compare in ("strict", "vpl"):
                assert count(entry["file"], variation, compare) == expected, entry["file"]


def test_written_form():
    cases = [
        ProgramCase("un", "1\n", ("2\n",), Reduction(25.0, percent=True)),
        ProgramCase("deux", "", ("3",)),
    ]
    assert format_cases(cases) == "case=un\ngrade reduction=25%\ninput=1\noutput=2\n\ncase=deux\noutput=3\n"


@pytest.mark.parametrize(
    "case",
    [
        ProgramCase("a\nb", outputs=("1",)),
        ProgramCase("a", "1", ("1",)),
        ProgramCase("a", " 1\n", ("1",)),
        ProgramCase("a", "1\noutput=2\n", ("1",)),
        ProgramCase("a", outputs=("1\npass mark=2",)),
        ProgramCase("a", outputs=("/usr/bin",)),
        ProgramCase("a", outputs=("1",), arguments=("\" '",)),
    ],
)
def test_what_cannot_be_written_is_refused(case):
    with pytest.raises(CannotGrade, match="ne peut pas s'écrire"):
        format_cases([case])


LINE = st.text("aé1 =#\"'", max_size=5).map(str.strip)
TEXT = st.lists(LINE, min_size=1, max_size=3).map("\n".join)
CASE = st.builds(
    ProgramCase,
    name=LINE,
    input=st.just("") | TEXT.map(lambda text: text + "\n"),
    outputs=st.lists(TEXT.map(str.rstrip), min_size=1, max_size=2).map(tuple),
    reduction=st.none() | st.builds(Reduction, st.floats(-100, 100), st.booleans()),
    fail_message=LINE,
    arguments=st.lists(st.text('a "', max_size=3), max_size=2).map(tuple),
    exit_code=st.none() | st.integers(0, 255),
    line=st.just(0),
)


@given(st.lists(CASE, min_size=1, max_size=3))
def test_written_cases_read_back(read, cases):
    assert read(format_cases(cases)) == cases
