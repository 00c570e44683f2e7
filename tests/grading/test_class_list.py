"""Class lists as teachers paste them and as schools' software saves them. The samples are model-written."""

import io
import random
import zipfile
from datetime import date

import pytest
import xlsxwriter

from autograder.intake.class_list import ListedName, read_class_list
from autograder.intake.worksheet import Worksheet
from autograder.messages import Message
from autograder.model import Refusal

CLASS = [("MARTIN", "Zoé"), ("DE LA TOUR", "Marie-Anne"), ("N'DIAYE", "Jean Noël"), ("MARTIN", "Zoé")]


def read(data):
    names = read_class_list(data.encode() if isinstance(data, str) else data, "liste.csv")
    return [(name.surname, name.given_name) for name in names]


def lines(template, above="", below=""):
    rows = [template.format(s=s, g=g, n=n) for n, (s, g) in enumerate(CLASS, 1)]
    return "\n".join([above, *rows, below]).strip("\n")


def workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, 2):
                sheet.write_row(number, 1, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        lines("{s};{g}", "Nom;Prénom"),
        lines("{g},{s},e{n}@example.org", 'Prénom,"Nom de famille","Adresse de courriel"'),
        lines("{g}\t{s}", "FIRST NAME\tlast_name"),
        lines("{g}|{s}", "Nome|Sobrenome"),
        lines("{g};{s}", "Name;Surname"),
        lines("{n};{s};;{g};Paul", "N°;Nom de famille;Nom d'usage;Prénom 1;Prénom 2"),
        lines(
            "Durand;Luc;{s};{g}", "Nom du responsable;Prénom du responsable;Nom de l'élève;Prénom(s) élève"
        ),
        lines("{s} {g};0{n}/03/2010;F;1G2", "Élèves;Né(e) le;Sexe;Classe", "4 élèves;;;"),
        lines("{s};{g}\n;", "Liste des élèves;\nProfesseur : M. Durand\n\nNom;Prénom", "Total;4"),
        lines("{s};{g}\nNom;Prénom", "sep=;\nNom;Prénom", "Édité le 02/09/2026"),
        lines('"{s},{g},1G2"', '"Nom,Prénom,Classe"'),
        lines("Participant{n},{g} {s},", "Identifiant,Nom complet,Note"),
        lines("{s}, {g}", "Nom"),
        lines("{s}, {g}", "Nom, Prénom"),
        lines("{s} {g}", "Nom et prénom"),
        lines("{s} {g}", "Nome do(a) aluno(a)"),
        lines("{s} {g}"),
        lines("{g} {s}", "1re NSI", "Effectif : 4"),
        lines("{s}, {g}", "Terminale B", "4 élèves"),
        lines("{n}. {s}\xa0 {g}\u200b "),
        lines("- {g} {s}"),
        lines("{s},{g}"),
        lines("{g},{s}"),
        lines("{s}\t{g}"),
        lines("{s} {g};"),
        lines("{g};{s}", "Élèves"),
        lines("{n}\t{s}\t{g}\t0{n}/03/2010\tF\tPremière\te{n}@example.org"),
        lines("{n},{s} {g},Externe"),
        lines("{s} {g}").replace("é", "e\u0301"),
    ],
)
def test_each_layout_gives_the_same_class(text):
    assert read(text) == CLASS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_encoding_gives_the_same_class(encoding, line_end):
    assert read(lines("{s};{g}", "Nom;Prénom").replace("\n", line_end).encode(encoding)) == CLASS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_survive_in_lists_of_any_length(encoding):
    surnames = ["LEFÈVRE", "MÜLLER", "GONÇALVES", "N’DIAYE", "Araújo", "LŒB", "Simões", "PEÑA", "Petit"]
    given_names = ["Jean", "Zoé", "Éloïse", "François", "João", "Inês", "Jérôme", "Maël", "Ângela", "Íris"]
    chance = random.Random(1)
    for _ in range(150):
        size = chance.choice([1, 2, 5, 30])
        names = [(chance.choice(surnames), chance.choice(given_names)) for _ in range(size)]
        text = "\n".join(["Surname;First name", *map(";".join, names)])
        assert read(text.encode(encoding)) == names


@pytest.mark.parametrize(
    ("text", "surname", "given_name"),
    [
        ("Dupont, Jean", "Dupont", "Jean"),
        ("Marie de LA TOUR", "de LA TOUR", "Marie"),
        ("da SILVA Maria do Carmo", "da SILVA", "Maria do Carmo"),
        ("McDONALD Ian", "McDONALD", "Ian"),
        ("LIST Franz", "LIST", "Franz"),
        ("Jean Dupont", "Jean Dupont", ""),
        ("DUPONT JEAN", "DUPONT JEAN", ""),
        ("J.-P. Dupont", "J.-P. Dupont", ""),
        ("John Smith III", "John Smith III", ""),
        ("Jean DUPONT Marie", "Jean DUPONT Marie", ""),
        ("Jean;Dupont", "Jean Dupont", ""),
        ("Jean,Dupont", "Jean Dupont", ""),
        ("Élève 01", "Élève 01", ""),
        ("李 明", "李 明", ""),
    ],
)
def test_a_name_is_split_only_where_the_list_tells_how(text, surname, given_name):
    assert read_class_list(text.encode(), "liste") == [ListedName(surname, given_name)]


def test_a_name_under_a_header_is_taken_as_it_is():
    assert read("Nom;Prénom\n=A1;<b>Léa\nMadonna;\nDUPONT Jean;") == [
        ("=A1", "<b>Léa"),
        ("Madonna", ""),
        ("DUPONT", "Jean"),
    ]


def test_a_spreadsheet_is_read_from_its_one_sheet_of_names():
    rows = [["Classe 1G2"], [], ["N°", "Prénom", "Nom", "Né le"]]
    rows += [[n, g, s, date(2010, 3, n)] for n, (s, g) in enumerate(CLASS, 1)]
    old = [["Nom"], ["ANCIEN Luc"]]
    assert read(workbook(Notice=[["À remplir"]], Liste=rows, Vide=[], Avant=old, hidden=["Avant"])) == CLASS
    assert read(workbook(Liste=[[n, s, g] for n, (s, g) in enumerate(CLASS)])) == CLASS
    assert read(workbook(Liste=[["Nom,Prénom"], *([f"{s},{g}"] for s, g in CLASS)])) == CLASS


def test_an_opendocument_spreadsheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [f"<table:table-row>{cell.format(s)}{cell.format(g)}</table:table-row>" for s, g in CLASS]
    spaces = [
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    ]
    content = (
        f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
        f'<table:table table:name="Liste">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    assert read(zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})) == CLASS


def test_moodles_worksheet_is_read_from_a_spreadsheet_too():
    header = ["Identifiant", "Nom complet", "Note", "Note maximale", "Dernière modification (note)"]
    sheet = Worksheet.read(workbook(Notes=[header, ["Participant7", "Zoé Martin", "", 20, "-"]]), "n.xlsx")
    assert sheet.records == [["Participant7", "Zoé Martin", "", "20", "-"]]
    assert [(each.participant, each.name) for each in sheet.participants] == [("7", "Zoé Martin")]


@pytest.mark.parametrize(
    ("data", "cause", "values"),
    [
        ("", "class-list.no-names", {}),
        ("Nom;Prénom\n", "class-list.no-names", {}),
        ("1;2\n3;4", "class-list.no-names", {}),
        ("import math\nx = math.pi\nprint(x)\n", "class-list.no-names", {}),
        ("a@example.org\nb@example.org", "class-list.no-names", {}),
        ('{\n "cells": []}', "table.notebook", {}),
        ("<!DOCTYPE html><table>", "table.web-page", {}),
        (b"%PDF-1.7\n", "table.pdf", {}),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "table.not-a-table", {}),
        (zipped({"Dupont/a.ipynb": "{}"}), "table.not-a-workbook", {}),
        (workbook(A=[["Nom"]])[:900], "table.not-a-workbook", {}),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "table.not-a-workbook", {}),
        (zipped({"xl/workbook.xml": " " * 21 * 2**20}), "table.too-large", {}),
        (";" * 1_000_001, "table.too-many-cells", {}),
        (workbook(A=[["Nom"], ["Li"]], B=[["Nom"], ["Wu"]]), "table.several-sheets", {"sheets": "A, B"}),
        ('Nom;Note\nLi;"bien\nWu;', "table.unclosed-quote", {"line": 2}),
        ("Nom;Prénom;Nom\nLi;Na;Wu", "class-list.repeated-column", {"column": "Nom"}),
        ("Élève,Classe\nDupont, Jean,1G2", "class-list.extra-cells", {"line": 2}),
        ("DUPONT Jean;DUPONT Luc\nLI Na;WU Bo", "class-list.which-columns", {}),
        ("Alice, Bob, Chloé", "class-list.which-columns", {}),
        ("LI Na\nClasse 1G3\nWU Bo", "class-list.not-a-name", {"line": 2, "value": "Classe 1G3"}),
        ("Nom;Né le\nLi;2010\n;2011\nWu;2010", "class-list.not-a-name", {"line": 3}),
        ("Nom\nLI Na\n\x1b[32mWU Bo", "class-list.not-a-name", {"line": 3}),
        ("Nom\nLI Na li@example.org", "class-list.not-a-name", {"line": 2}),
        ("LI Na\n" * 2001, "class-list.too-long", {}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_ambiguous_or_no_list_is_refused_with_the_cause(data, cause, values):
    with pytest.raises(Refusal) as raised:
        read(data)
    sentence = raised.value.sentence
    assert isinstance(sentence, Message) and "liste.csv" in sentence
    assert sentence.id == cause and values.items() <= sentence.values.items()
