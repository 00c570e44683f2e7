"""The seccomp filter of the Linux sandbox: which system calls confined code may make.

A call that is not listed here fails with ENOSYS, as if the kernel did not have it.
"""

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

# These calls are always allowed. Each affects only the calling process, a descriptor that it already has, or
# a file that Landlock lets it use.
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
# Landlock cannot protect a file's permissions and dates, so these calls must not go through. Copying a file
# uses them, so they pretend to succeed.
IGNORED = "chmod fchmod fchmodat utimensat"


def build_filter(landlock_abi: int, supervised: bool) -> Filter:
    """Build the filter for a kernel that has this version of Landlock.

    If `supervised`, each attempt to start a process or a thread is put to the grader's ProcessCounter.
    Otherwise threads are allowed, and processes are not.
    """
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
    # Allow pairs of stream sockets only: a datagram socket could also send to an outside address.
    rules.allow("socketpair", args=[_bits(1, 0xF, socket.SOCK_STREAM)])
    rules.errno("socket", errno.EACCES)
    # Reading this property compiles the filter now, once, and not in each child.
    _ = rules.program
    return rules


def _guard_files(rules: Filter, landlock_abi: int) -> None:
    """Allow `open` and a few harmless `ioctl`s.

    Refuse the way of emptying a file that an old Landlock misses.
    """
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
    """Refuse shared and stack-like memory mappings, which would escape the memory limit, RLIMIT_DATA."""
    for flags in (mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, MAP_GROWSDOWN):
        rules.errno("mmap", errno.ENOMEM, args=[_bits(3, flags, flags)])
    rules.allow("mmap")


def _guard_signals(rules: Filter, landlock_abi: int) -> None:
    """Keep code from signalling the grader.

    It may send signals only where Landlock keeps them in the sandbox.
    """
    for call in ("kill", "tgkill"):
        if landlock_abi >= LANDLOCK_SIGNAL_ABI:
            rules.allow(call)
        else:
            rules.errno(call, errno.EPERM)
    # Making another process the owner of a descriptor would be a way to send it signals.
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
    """A condition on a system call: its argument at this position, masked with `mask`, equals `value`."""
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _native(names: str) -> list[int]:
    """The numbers of the named system calls, less those that this processor lacks, such as `open` on ARM."""
    numbers = []
    for name in names.split():
        with suppress(ValueError):
            numbers.append(syscall_nr(name))
    return numbers
