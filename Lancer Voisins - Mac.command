#!/bin/sh
# Opens the teacher's desk on a double click. The Finder only runs a file whose name ends in .command.

launcher="$(dirname -- "$0")/Lancer Voisins - Linux.sh"
if [ ! -f "$launcher" ]; then
    echo "Ce fichier doit rester dans le dossier de Voisins, à côté de « Lancer Voisins - Linux.sh »."
    echo "Appuyez sur Entrée pour fermer cette fenêtre."
    read -r _
    exit 1
fi
# Where python.org's installer and Homebrew put Python, in case the shell's settings leave them out.
export PATH="$PATH:/usr/local/bin:/opt/homebrew/bin"
# Through sh, since an archive may have lost the file's permission to run.
exec sh "$launcher" --in-terminal
