"""The `voisins` command."""

import argparse
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from autograder import CannotGrade, start_desk, teachers_install, use_language
from voisins.folder import OLD_VERSIONS, Changes, lay
from voisins.lab import open_lab


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(
        prog="voisins",
        description="Lay or update the course in a folder, never over your work, and open JupyterLab there.",
        epilog="Options after -- go to JupyterLab: voisins -- --port 8890",
    )
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="default: travail/")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--no-lab", action="store_true", help="only lay the files")
    mode.add_argument(
        "--teacher", action="store_true", help="open the desk of a clone of the course (default: here)"
    )
    add = parser.add_argument
    add("--class", dest="class_name", metavar="NAME", default="", help="with --teacher: Formgrader's class")
    add("--lang", metavar="fr|en|pt", help="with --teacher: the desk's language; default: the course's")
    add("--exchange", type=Path, metavar="DIR", help="nbgrader's exchange, to fetch and submit there")
    options = parser.parse_args(arguments[:cut])
    folder = options.folder or Path("." if options.teacher else "travail")
    # A course's settings may keep its masters elsewhere than in source/.
    is_a_course = (folder / "nbgrader_config.py").is_file()
    is_clone = is_a_course and (folder / "source").is_dir()
    if options.teacher and not is_a_course:
        parser.error(f"{folder.resolve()} is not a clone of the course: it lacks nbgrader_config.py")
    if options.teacher and not find_spec("nbgrader"):
        parser.error(f"the desk needs nbgrader. {teachers_install()}")
    if options.class_name and not (options.teacher and (folder / "classes" / options.class_name).is_dir()):
        parser.error("--class goes with --teacher, and names a folder of classes/")
    if options.lang and not options.teacher:
        parser.error("--lang goes with --teacher: the course itself is in French")
    if options.lang:
        try:
            use_language(options.lang)
        except CannotGrade as error:
            parser.error(str(error))
    if options.exchange and (options.teacher or not options.exchange.is_dir() or not find_spec("nbgrader")):
        parser.error("--exchange is for a student who has nbgrader, and names a folder")
    if not options.teacher:
        if is_clone:
            parser.error(f"{folder.resolve()} holds the solutions. Name another folder, or add --teacher.")
        try:
            changes = lay(folder)
        except OSError as error:
            print(f"Impossible d'écrire dans {folder} : {error.strerror}.", file=sys.stderr)
            return 2
        print(_summary(folder, changes), flush=True)
    if options.no_lab:
        return 0
    if not find_spec("jupyterlab"):
        print("JupyterLab n'est pas installé : ouvrez les notebooks avec votre éditeur.", file=sys.stderr)
        return 2
    lab_options = arguments[cut + 1 :]
    if options.teacher:
        # Whoever gives options wants a server that has them, and not the one that already runs.
        is_plain = not (lab_options or options.class_name or options.lang)
        return _open_desk(folder, lab_options, options.class_name, may_reuse=is_plain)
    print("JupyterLab va s'ouvrir dans votre navigateur. Pour l'arrêter : Ctrl+C, deux fois.", flush=True)
    open_lab(folder, lab_options, teacher=False, exchange=options.exchange)
    return 0


def _open_desk(folder: Path, lab_options: list[str], class_name: str, *, may_reuse: bool) -> int:
    # Jupyter's notices, in English, would push our lines out of the window. It still prints its address.
    lab_options = lab_options or ["--log-level=WARN"]
    serve = partial(open_lab, folder, lab_options, teacher=True, class_name=class_name)
    try:
        start_desk(folder, serve, may_reuse=may_reuse)
    except CannotGrade as error:
        print(error, file=sys.stderr)
        return 2
    return 0


def _summary(folder: Path, changes: Changes) -> str:
    counts = [f"{len(changes.added)} fichier(s) ajouté(s)"]
    if changes.refreshed:
        counts.append(f"{len(changes.refreshed)} mis à jour")
    if changes.removed:
        counts.append(f"{len(changes.removed)} retiré(s) du cours")
    lines = [f"Le cours est dans {folder.resolve()} : {', '.join(counts)}."]
    if changes.archived:
        lines.append(f"Les notebooks que vous aviez seulement exécutés ont une copie dans {OLD_VERSIONS}.")
    if changes.kept:
        lines.append("Vous avez modifié ces fichiers, qui restent donc tels quels :")
        lines += [f"  {place}" for place in changes.kept]
        lines.append("Pour recevoir aussi la nouvelle version de l'un d'eux, renommez-le, puis relancez.")
    return "\n".join(lines)
