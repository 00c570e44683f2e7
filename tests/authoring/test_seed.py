"""The seed of the hidden cases is written once, whole, and for the teacher alone."""

import errno
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder.authoring.hidden import SEED_FILE, read_seed
from autograder.model import CannotGrade


@pytest.mark.parametrize("is_left_empty", [False, True])
def test_runs_that_start_together_get_one_seed(tmp_path, is_left_empty):
    if is_left_empty:
        (tmp_path / SEED_FILE).touch()
    start = threading.Barrier(8)

    def read(_):
        start.wait()
        return read_seed(tmp_path)

    with ThreadPoolExecutor(8) as pool:
        [seed] = set(pool.map(read, range(8)))
    assert re.fullmatch("[0-9a-f]{32}", seed) and read_seed(tmp_path) == seed


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_seed_is_private(tmp_path):
    read_seed(tmp_path)
    assert (tmp_path / SEED_FILE).stat().st_mode & 0o077 == 0


def test_a_full_disk_leaves_no_seed(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CannotGrade, match=r"gradebook\.seed.*No space left"):
        read_seed(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} <= {f"{SEED_FILE}.lock"}


def test_an_existing_seed_is_kept(tmp_path):
    (tmp_path / SEED_FILE).write_text("abc\n")
    assert read_seed(tmp_path) == "abc" and (tmp_path / SEED_FILE).read_text() == "abc\n"
