#!/bin/bash
# The judge of @NAME@ for Moodle VPL, written by `autograder export vpl`.
# This first stage packs the judge and vpl_evaluate.cases into vpl_execution, which deletes itself
# before the student's program starts. Do not mark either file as one to keep when running.

for python in python3 python3.13 python3.12 python3.11 ""; do
    "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
if [ -z "$python" ]; then
    echo @NO_PYTHON@
    exit 0
fi
if [ ! -f vpl_evaluate.cases ]; then
    echo @NO_CASES@
    exit 0
fi

# A shell script with a zip archive at its end, which Python can run.
{
    echo '#!/bin/bash'
    [ -f vpl_environment.sh ] && cat vpl_environment.sh
    echo
    echo "exec $python -I -B -X utf8 \"\$0\" @NAME@ @COMPARE@ @TOLERANCE@ @LANGUAGE@"
    base64 -d <<'ARCHIVE'
@ARCHIVE@ARCHIVE
} >vpl_execution
"$python" -I -c '
import zipfile
with zipfile.ZipFile("vpl_execution", "a") as archive:
    archive.write("vpl_evaluate.cases", "casos/@NAME@.cases")
'
chmod +x vpl_execution
rm -f vpl_evaluate.cases vpl_evaluate.sh
