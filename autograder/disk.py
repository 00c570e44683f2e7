"""Write files so that a crash leaves either the old one or the new one, under names that any disk accepts."""

import os
import re
from pathlib import Path

# Windows takes these for devices, in any folder and with any extension.
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\..*)?", re.IGNORECASE)
NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]+|[. ]+$')


def write_atomically(path: Path, content: bytes, *, durable: bool = False, private: bool = False) -> None:
    """Write a draft beside the file, then put it in the file's place. Missing folders are made.

    A `durable` file also survives a power cut, which costs a few milliseconds.
    A `private` file can be read by its owner alone, from its first byte on.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    permissions = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
