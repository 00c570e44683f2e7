"""Limit, time and kill a process together with its children on Windows, through a job object."""

import sys

assert sys.platform == "win32"

import ctypes
import subprocess
from ctypes import byref, c_int64, c_size_t, sizeof
from ctypes.wintypes import DWORD, HANDLE

CREATE_SUSPENDED = 0x4
PROCESS_MEMORY, DIE_ON_UNHANDLED_EXCEPTION, KILL_ON_JOB_CLOSE = 0x100, 0x400, 0x2000
BASIC_ACCOUNTING, EXTENDED_LIMITS = 1, 9
THREAD_QUERY_INFORMATION = 0x40
TICKS_PER_SECOND = 10**7

_kernel, _native = ctypes.WinDLL("kernel32"), ctypes.WinDLL("ntdll")
_kernel.CreateJobObjectW.restype = HANDLE


class _Limits(ctypes.Structure):
    """The structure that Windows calls JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", DWORD),
        ("working_set", c_size_t * 2),
        ("processes", DWORD),
        ("affinity", c_size_t),
        ("classes", DWORD * 2),
        ("transfers", c_int64 * 6),
        ("process_memory", c_size_t),
        ("other_memory", c_size_t * 3),
    )


class JobObject:
    """Puts a process in a new Windows job object with a memory limit, then lets it run.

    The process must have been started with CREATE_SUSPENDED, so that none of its children escapes the job.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", memory_mb: int) -> None:
        self._process, handle = process, HANDLE(int(process._handle))
        self._job, self._thread = HANDLE(_kernel.CreateJobObjectW(None, None)), HANDLE()
        # Besides the memory limit: kill the job if the grader dies, and show no dialog box on a crash.
        flags = PROCESS_MEMORY | KILL_ON_JOB_CLOSE | DIE_ON_UNHANDLED_EXCEPTION
        limits = _Limits(flags=flags, process_memory=min(memory_mb * 2**20, sys.maxsize))
        _kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, byref(limits), sizeof(limits))
        _kernel.AssignProcessToJobObject(self._job, handle)
        _native.NtGetNextThread(handle, None, THREAD_QUERY_INFORMATION, 0, 0, byref(self._thread))
        _native.NtResumeProcess(handle)

    def processor_seconds(self) -> float:
        """The processor time that all the job's processes have used.

        Under Wine, or if Windows refused to make the job, only the main thread's time is known.
        """
        totals, times = (c_int64 * 6)(), [c_int64() for _ in range(4)]
        _kernel.QueryInformationJobObject(self._job, BASIC_ACCOUNTING, totals, sizeof(totals), None)
        _kernel.GetThreadTimes(self._thread, *map(byref, times))
        return max(totals[0] + totals[1], times[2].value + times[3].value) / TICKS_PER_SECOND

    def close(self) -> None:
        _kernel.TerminateJobObject(self._job, 1)
        # If Windows refused to make the job, at least the process itself is killed.
        self._process.kill()
        _kernel.CloseHandle(self._job)
        _kernel.CloseHandle(self._thread)
