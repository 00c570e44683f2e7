"""The system calls left to confined code. Those not listed fail as on a kernel that lacks them."""

import errno
import fcntl
import mmap
import os
import socket
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag
from seccompy.syscalls import syscall_nr

CLONE_THREAD = 0x10000
CLONE_NAMESPACES = 0x7E020000
F_SETOWN_EX = 15
MAP_GROWSDOWN = 0x100
SECCOMP_GET_NOTIF_SIZES = 3
LANDLOCK_TRUNCATE_ABI = 3
LANDLOCK_SIGNAL_ABI = 6

# Each of these acts on the caller alone, on a descriptor that it holds, or under Landlock's rules.
HARMLESS = """
    read write close munmap mprotect brk futex lseek fstat newfstatat stat lstat statx statfs fstatfs
    pread64 pwrite64 readv writev sendfile copy_file_range ftruncate fsync fdatasync fadvise64
    mremap madvise msync mincore membarrier get_mempolicy access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 dup dup2 dup3 close_range pipe pipe2 eventfd2 poll ppoll select pselect6
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom sendmsg recvmsg shutdown getsockname getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    restart_syscall pause alarm getitimer setitimer timer_create timer_settime timer_delete
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid capget
    uname sysinfo getrandom getcpu getpriority sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min
    arch_prctl set_tid_address set_robust_list rseq execve wait4 waitid exit exit_group
"""
# Landlock does not guard modes and dates. Copying a file sets both, so these succeed and do nothing.
IGNORED = "chmod fchmod fchmodat utimensat"


def build_filter(landlock_abi: int, supervised: bool) -> Filter:
    """A compiled filter. If `supervised`, its listener decides on each new process or thread."""
    rules = Filter(
        Action.ERRNO | errno.ENOSYS, flags=FilterFlag.NEW_LISTENER if supervised else FilterFlag.NONE
    )
    for call in _native(HARMLESS):
        rules.allow(call)
    for call in _native(IGNORED):
        rules.errno(call, 0)
    _guard_files(rules, landlock_abi)
    _guard_memory(rules)
    _guard_signals(rules, landlock_abi)
    _guard_processes(rules, supervised)
    # A pair of streams cannot be aimed at another socket; a pair of datagram sockets can.
    rules.allow("socketpair", args=[_bits(1, 0xF, socket.SOCK_STREAM)])
    rules.errno("socket", errno.EACCES)
    _ = rules.program
    return rules


def _guard_files(rules: Filter, landlock_abi: int) -> None:
    for name, flags in (("open", 1), ("openat", 2)):
        for call in _native(name):
            if landlock_abi < LANDLOCK_TRUNCATE_ABI:
                for mode in (os.O_RDONLY, os.O_ACCMODE):
                    emptying = _bits(flags, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
                    rules.errno(call, errno.EACCES, args=[emptying])
            rules.allow(call)
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD):
        rules.allow("ioctl", args={1: request})
    rules.errno("ioctl", errno.ENOTTY)


def _guard_memory(rules: Filter) -> None:
    """Refuse the kinds of memory that RLIMIT_DATA does not count."""
    for flags in (mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, MAP_GROWSDOWN):
        rules.errno("mmap", errno.ENOMEM, args=[_bits(3, flags, flags)])
    rules.allow("mmap")


def _guard_signals(rules: Filter, landlock_abi: int) -> None:
    for call in ("kill", "tgkill"):
        if landlock_abi >= LANDLOCK_SIGNAL_ABI:
            rules.allow(call)
        else:
            rules.errno(call, errno.EPERM)
    # The owner of a descriptor gets its signals.
    for command in (fcntl.F_SETOWN, F_SETOWN_EX):
        rules.errno("fcntl", errno.EPERM, args=[_bits(1, 0xFFFFFFFF, command)])
    rules.allow("fcntl")


def _guard_processes(rules: Filter, supervised: bool) -> None:
    rules.allow("prlimit64", args={0: 0})
    if supervised:
        rules.allow("seccomp", args={0: SECCOMP_GET_NOTIF_SIZES})
        rules.notify("clone", args=[_bits(0, CLONE_NAMESPACES, 0)])
        for call in _native("fork vfork"):
            rules.notify(call)
    else:
        rules.allow("clone", args=[_bits(0, CLONE_NAMESPACES | CLONE_THREAD, CLONE_THREAD)])


def _bits(argument: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _native(names: str) -> list[int]:
    """The numbers of those calls that this processor has: ARM lacks the oldest ones."""
    numbers = []
    for name in names.split():
        with suppress(ValueError):
            numbers.append(syscall_nr(name))
    return numbers
