//! What the built-in linker must know of the C library, on a host that does not have it.

use crate::lang::toolchain::{MachineCode, Object, Part};
use crate::lang::x86::machine::process;

/// The functions of ISO C, and the commonest of POSIX, that the x86 machine lacks. A program that
/// calls one is linked, and runs on Linux.
const FUNCTIONS: &str = "\
    remove rename tmpfile tmpnam fclose fopen freopen vfscanf vscanf vsscanf fgetpos fseek \
    fsetpos ftell rewind clearerr strtof system div ldiv lldiv mblen mbtowc wctomb \
    mbstowcs wcstombs strcoll strxfrm strpbrk strerror difftime mktime timespec_get asctime \
    ctime gmtime localtime strftime signal __sysv_signal raise _setjmp longjmp setlocale \
    localeconv imaxabs imaxdiv strtoimax strtoumax strndup strnlen strtok_r \
    strcasecmp strncasecmp fileno fdopen open close read write lseek unlink isatty getpid getopt \
    sleep usleep nanosleep clock_gettime gettimeofday mmap munmap random srandom posix_memalign \
    quick_exit strtold wcslen wcscmp wcscpy wprintf mbrtowc wcrtomb __ctype_get_mb_cur_max \
    dprintf asprintf popen pclose stpcpy memccpy strsep setenv unsetenv mkstemp realpath access \
    pipe dup dup2 fork execvp wait waitpid kill alarm pause sigaction sigemptyset sigaddset \
    setitimer getrusage getcwd chdir mkdir rmdir opendir readdir closedir fcntl ioctl mprotect \
    sysconf localtime_r gmtime_r drand48 srand48 getc_unlocked getchar_unlocked putc_unlocked \
    putchar_unlocked __sigsetjmp _longjmp siglongjmp vfork getcontext setcontext";

/// The same for <math.h>, where each has forms for `float` and `long double` too.
const MATHEMATICS: &str = "acosh asinh atanh expm1 frexp ilogb ldexp log1p logb modf scalbn scalbln \
    cbrt erf erfc lgamma tgamma nearbyint rint lrint llrint lround llround remainder remquo nan \
    nextafter nexttoward fdim";

/// Where Linux starts the process. The C library sets itself up, calls `main`, and exits.
const START: &str = "
global _start
extern main, __libc_start_main
_start:
    xor ebp, ebp
    mov r9, rdx             ; what the dynamic linker wants to have called at the end
    pop rsi                 ; argc
    mov rdx, rsp            ; argv
    and rsp, -16
    push rax
    push rsp                ; where the stack starts
    xor r8d, r8d
    xor ecx, ecx
    lea rdi, [rel main]
    call __libc_start_main
    ud2
";

/// glibc leaves this one function to be linked into the executable.
const AT_EXIT: &str = "
global atexit
extern __cxa_atexit
atexit:
    xor esi, esi
    xor edx, edx
    jmp __cxa_atexit
";

/// Whether the C library is known to define a symbol.
pub fn defines(name: &str) -> bool {
    let standard =
        name.strip_prefix("__isoc99_").or(name.strip_prefix("__isoc23_")).unwrap_or(name);
    process::has_symbol(name)
        || FUNCTIONS.split(' ').any(|known| known == standard)
        || MATHEMATICS
            .split(' ')
            .any(|known| matches!(name.strip_prefix(known), Some("" | "f" | "l")))
        || name.strip_suffix('l').is_some_and(has_both_narrower_forms)
}

/// Whether the machine has a function of <math.h> for `double` and for `float`.
fn has_both_narrower_forms(name: &str) -> bool {
    process::has_symbol(name) && process::has_symbol(&format!("{name}f"))
}

/// What a C compiler would add to these parts.
pub fn start_up(parts: &[&Part]) -> Part {
    let has = |symbols: fn(&Object) -> Vec<String>| {
        parts.iter().any(|part| symbols(&part.object).iter().any(|name| name == "atexit"))
    };
    let at_exit = if has(Object::imports) && !has(Object::definitions) { AT_EXIT } else { "" };
    let code = MachineCode::assemble(&[START, at_exit].concat()).expect("it is good assembly");
    Part::new("the C library".into(), Object::new(&code))
}
