"""Linux's numbers, which the machine that reads a log need not share.

The syscall tables list only the calls that become events.
"""

from dataclasses import dataclass

_EVERYWHERE = """
425:io_uring_setup 426:io_uring_enter 435:clone3 436:close_range 437:openat2 452:fchmodat2
"""
_X86_64 = """
2:open 3:close 22:pipe 32:dup 33:dup2 41:socket 42:connect 43:accept 44:sendto 46:sendmsg 49:bind
53:socketpair 56:clone 57:fork 58:vfork 59:execve 62:kill 72:fcntl 76:truncate 77:ftruncate
80:chdir 81:fchdir 82:rename 83:mkdir 84:rmdir 85:creat 86:link 87:unlink 88:symlink 90:chmod
91:fchmod 92:chown 93:fchown 94:lchown 101:ptrace 105:setuid 106:setgid 113:setreuid 114:setregid
117:setresuid 119:setresgid 122:setfsuid 123:setfsgid 133:mknod 200:tkill 231:exit_group 234:tgkill
257:openat 258:mkdirat 259:mknodat 260:fchownat 263:unlinkat 264:renameat 265:linkat 266:symlinkat
268:fchmodat 288:accept4 292:dup3 293:pipe2 307:sendmmsg 310:process_vm_readv 311:process_vm_writev
316:renameat2 319:memfd_create 322:execveat
"""
_I386 = """
2:fork 5:open 6:close 8:creat 9:link 10:unlink 11:execve 12:chdir 14:mknod 15:chmod 16:lchown
23:setuid 26:ptrace 37:kill 38:rename 39:mkdir 40:rmdir 41:dup 42:pipe 46:setgid 55:fcntl 63:dup2
70:setreuid 71:setregid 83:symlink 92:truncate 93:ftruncate 94:fchmod 95:fchown 102:socketcall
120:clone 133:fchdir 138:setfsuid 139:setfsgid 164:setresuid 170:setresgid 182:chown 190:vfork
193:truncate64 194:ftruncate64 198:lchown32 203:setreuid32 204:setregid32 207:fchown32
208:setresuid32 210:setresgid32 212:chown32 213:setuid32 214:setgid32 215:setfsuid32 216:setfsgid32
221:fcntl64 238:tkill 252:exit_group 270:tgkill 295:openat 296:mkdirat 297:mknodat 298:fchownat
301:unlinkat 302:renameat 303:linkat 304:symlinkat 306:fchmodat 330:dup3 331:pipe2 345:sendmmsg
347:process_vm_readv 348:process_vm_writev 353:renameat2 356:memfd_create 358:execveat 359:socket
360:socketpair 361:bind 362:connect 364:accept4 369:sendto 370:sendmsg
"""
_GENERIC = """
23:dup 24:dup3 25:fcntl 33:mknodat 34:mkdirat 35:unlinkat 36:symlinkat 37:linkat 38:renameat
45:truncate 46:ftruncate 49:chdir 50:fchdir 52:fchmod 53:fchmodat 54:fchownat 55:fchown 56:openat
57:close 59:pipe2 94:exit_group 117:ptrace 129:kill 130:tkill 131:tgkill 143:setregid 144:setgid
145:setreuid 146:setuid 147:setresuid 149:setresgid 151:setfsuid 152:setfsgid 198:socket
199:socketpair 200:bind 202:accept 203:connect 206:sendto 211:sendmsg 220:clone 221:execve
242:accept4 269:sendmmsg 270:process_vm_readv 271:process_vm_writev 276:renameat2 279:memfd_create
281:execveat
"""
_ARM = """
2:fork 5:open 6:close 8:creat 9:link 10:unlink 11:execve 12:chdir 14:mknod 15:chmod 16:lchown
23:setuid 26:ptrace 37:kill 38:rename 39:mkdir 40:rmdir 41:dup 42:pipe 46:setgid 55:fcntl 63:dup2
70:setreuid 71:setregid 83:symlink 92:truncate 93:ftruncate 94:fchmod 95:fchown 120:clone
133:fchdir 138:setfsuid 139:setfsgid 164:setresuid 170:setresgid 182:chown 190:vfork 193:truncate64
194:ftruncate64 198:lchown32 203:setreuid32 204:setregid32 207:fchown32 208:setresuid32
210:setresgid32 212:chown32 213:setuid32 214:setgid32 215:setfsuid32 216:setfsgid32 221:fcntl64
238:tkill 248:exit_group 268:tgkill 281:socket 282:bind 283:connect 285:accept 288:socketpair
290:sendto 296:sendmsg 322:openat 323:mkdirat 324:mknodat 325:fchownat 328:unlinkat 329:renameat
330:linkat 331:symlinkat 333:fchmodat 358:dup3 359:pipe2 366:accept4 374:sendmmsg
376:process_vm_readv 377:process_vm_writev 382:renameat2 385:memfd_create 387:execveat
"""
_PPC64 = """
2:fork 5:open 6:close 8:creat 9:link 10:unlink 11:execve 12:chdir 14:mknod 15:chmod 16:lchown
23:setuid 26:ptrace 37:kill 38:rename 39:mkdir 40:rmdir 41:dup 42:pipe 46:setgid 55:fcntl 63:dup2
70:setreuid 71:setregid 83:symlink 92:truncate 93:ftruncate 94:fchmod 95:fchown 102:socketcall
120:clone 133:fchdir 138:setfsuid 139:setfsgid 164:setresuid 169:setresgid 181:chown 189:vfork
208:tkill 234:exit_group 250:tgkill 286:openat 287:mkdirat 288:mknodat 289:fchownat 292:unlinkat
293:renameat 294:linkat 295:symlinkat 297:fchmodat 316:dup3 317:pipe2 326:socket 327:bind
328:connect 330:accept 333:socketpair 335:sendto 341:sendmsg 344:accept4 349:sendmmsg
351:process_vm_readv 352:process_vm_writev 357:renameat2 360:memfd_create 362:execveat
"""
_ERRORS = """
1:EPERM 2:ENOENT 3:ESRCH 4:EINTR 5:EIO 6:ENXIO 7:E2BIG 8:ENOEXEC 9:EBADF 10:ECHILD 11:EAGAIN
12:ENOMEM 13:EACCES 14:EFAULT 15:ENOTBLK 16:EBUSY 17:EEXIST 18:EXDEV 19:ENODEV 20:ENOTDIR 21:EISDIR
22:EINVAL 23:ENFILE 24:EMFILE 25:ENOTTY 26:ETXTBSY 27:EFBIG 28:ENOSPC 29:ESPIPE 30:EROFS 31:EMLINK
32:EPIPE 33:EDOM 34:ERANGE 35:EDEADLK 36:ENAMETOOLONG 37:ENOLCK 38:ENOSYS 39:ENOTEMPTY 40:ELOOP
42:ENOMSG 43:EIDRM 44:ECHRNG 45:EL2NSYNC 46:EL3HLT 47:EL3RST 48:ELNRNG 49:EUNATCH 50:ENOCSI
51:EL2HLT 52:EBADE 53:EBADR 54:EXFULL 55:ENOANO 56:EBADRQC 57:EBADSLT 59:EBFONT 60:ENOSTR
61:ENODATA 62:ETIME 63:ENOSR 64:ENONET 65:ENOPKG 66:EREMOTE 67:ENOLINK 68:EADV 69:ESRMNT 70:ECOMM
71:EPROTO 72:EMULTIHOP 73:EDOTDOT 74:EBADMSG 75:EOVERFLOW 76:ENOTUNIQ 77:EBADFD 78:EREMCHG
79:ELIBACC 80:ELIBBAD 81:ELIBSCN 82:ELIBMAX 83:ELIBEXEC 84:EILSEQ 85:ERESTART 86:ESTRPIPE 87:EUSERS
88:ENOTSOCK 89:EDESTADDRREQ 90:EMSGSIZE 91:EPROTOTYPE 92:ENOPROTOOPT 93:EPROTONOSUPPORT
94:ESOCKTNOSUPPORT 95:EOPNOTSUPP 96:EPFNOSUPPORT 97:EAFNOSUPPORT 98:EADDRINUSE 99:EADDRNOTAVAIL
100:ENETDOWN 101:ENETUNREACH 102:ENETRESET 103:ECONNABORTED 104:ECONNRESET 105:ENOBUFS 106:EISCONN
107:ENOTCONN 108:ESHUTDOWN 109:ETOOMANYREFS 110:ETIMEDOUT 111:ECONNREFUSED 112:EHOSTDOWN
113:EHOSTUNREACH 114:EALREADY 115:EINPROGRESS 116:ESTALE 117:EUCLEAN 118:ENOTNAM 119:ENAVAIL
120:EISNAM 121:EREMOTEIO 122:EDQUOT 123:ENOMEDIUM 124:EMEDIUMTYPE 125:ECANCELED 126:ENOKEY
127:EKEYEXPIRED 128:EKEYREVOKED 129:EKEYREJECTED 130:EOWNERDEAD 131:ENOTRECOVERABLE 132:ERFKILL
512:ERESTARTSYS 513:ERESTARTNOINTR 514:ERESTARTNOHAND
"""
_SIGNALS = """
1:SIGHUP 2:SIGINT 3:SIGQUIT 4:SIGILL 5:SIGTRAP 6:SIGABRT 7:SIGBUS 8:SIGFPE 9:SIGKILL 10:SIGUSR1
11:SIGSEGV 12:SIGUSR2 13:SIGPIPE 14:SIGALRM 15:SIGTERM 16:SIGSTKFLT 17:SIGCHLD 18:SIGCONT
19:SIGSTOP 20:SIGTSTP 21:SIGTTIN 22:SIGTTOU 23:SIGURG 24:SIGXCPU 25:SIGXFSZ 26:SIGVTALRM 27:SIGPROF
28:SIGWINCH 29:SIGIO 30:SIGPWR 31:SIGSYS
"""


def _names(table: str) -> dict[int, str]:
    entries = (entry.split(":") for entry in table.split())
    return {int(number): name for number, name in entries}


ERRORS = _names(_ERRORS)
SIGNALS = _names(_SIGNALS)


@dataclass(frozen=True, slots=True)
class Architecture:
    name: str
    syscalls: dict[int, str]
    o_directory: int = 0o200000


ARCHITECTURES = {
    0xC000003E: Architecture("x86_64", _names(_X86_64 + _EVERYWHERE)),
    0x40000003: Architecture("i386", _names(_I386 + _EVERYWHERE)),
    0xC00000B7: Architecture("aarch64", _names(_GENERIC + _EVERYWHERE), 0o40000),
    0x40000028: Architecture("arm", _names(_ARM + _EVERYWHERE), 0o40000),
    0xC00000F3: Architecture("riscv64", _names(_GENERIC + _EVERYWHERE)),
    0x80000015: Architecture("ppc64", _names(_PPC64 + _EVERYWHERE), 0o40000),
    0xC0000015: Architecture("ppc64le", _names(_PPC64 + _EVERYWHERE), 0o40000),
}
UNKNOWN_ARCHITECTURE = Architecture("unknown", {})
