@echo off
rem Opens the teacher's desk on a double click.
setlocal
rem This file is in UTF-8.
chcp 65001 >nul
title Voisins
rem Unlike cd, pushd also enters a folder of the network.
pushd "%~dp0"
if not exist start.py goto no_course

rem With no Python, "python" is the Store's stub, which fails.
set "VOISINS_PYTHON="
for %%P in ("py -3" "python" "python3") do (
    if not defined VOISINS_PYTHON call :try_python %%P
)
if not defined VOISINS_PYTHON goto no_python

%VOISINS_PYTHON% start.py --teacher
if not "%errorlevel%"=="0" goto stopped
popd
exit /b 0

:try_python
%~1 -c "import sys; sys.exit(sys.version_info < (3, 11))" <nul >nul 2>nul
if "%errorlevel%"=="0" set "VOISINS_PYTHON=%~1"
exit /b 0

:no_course
echo Ce fichier doit rester dans le dossier de Voisins, à côté de start.py.
echo Si vous avez ouvert une archive ZIP, faites d'abord un clic droit dessus, puis « Extraire tout ».
goto keep_open

:no_python
echo Python est absent de cet ordinateur, ou trop ancien : il faut Python 3.11 ou plus récent.
echo Installez-le depuis https://www.python.org/downloads/
echo Ouvrez ensuite ce fichier de nouveau.
goto keep_open

:stopped
echo.
echo Voisins s'est arrêté. La cause est écrite ci-dessus.

:keep_open
echo.
echo Appuyez sur une touche pour fermer cette fenêtre.
pause >nul
popd
exit /b 1
