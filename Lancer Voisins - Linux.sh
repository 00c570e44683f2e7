#!/bin/sh
# Opens the teacher's desk on a double click. The Mac's launcher runs this file too.

fail() {
    printf '\n'
    printf '%s\n' "$@"
    printf '\n%s\n' "Appuyez sur Entrée pour fermer cette fenêtre."
    read -r _
    exit 1
}

# A file manager gives no terminal, and the desk could then be neither read nor stopped.
reopen_in_a_terminal() {
    for terminal in "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "mate-terminal -x" \
        "x-terminal-emulator -e" "xterm -e"; do
        if command -v "${terminal% *}" >/dev/null; then
            exec "${terminal% *}" "${terminal#* }" sh "$PWD/${0##*/}" --in-terminal
        fi
    done
}

# The versions that the packages are made for come first. Apple's own python3 is too old, and comes last.
find_python() {
    for python in python3.14 python3.13 python3.12 python3.11 python3 python; do
        if "$python" -c "import sys; sys.exit(sys.version_info < (3, 11))" >/dev/null 2>&1; then
            return 0
        fi
    done
    return 1
}

cd -- "$(dirname -- "$0")" || exit 1

if [ ! -t 1 ] && [ "$1" != --in-terminal ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ]; then
    reopen_in_a_terminal
fi

if [ ! -f start.py ]; then
    fail "Ce fichier doit rester dans le dossier de Voisins, à côté de start.py." \
        "Si vous avez téléchargé une archive ZIP, extrayez-la d'abord en entier."
fi

if ! find_python; then
    if [ "$(uname)" = Darwin ]; then
        advice="Installez-le depuis https://www.python.org/downloads/"
    else
        advice="Installez-le avec le gestionnaire de logiciels. Sous Debian ou Ubuntu : les paquets python3 et python3-venv."
    fi
    fail "Python est absent de cet ordinateur, ou trop ancien : il faut Python 3.11 ou plus récent." \
        "$advice" "Ouvrez ensuite ce fichier de nouveau."
fi

"$python" start.py --teacher || fail "Voisins s'est arrêté. La cause est écrite ci-dessus."
