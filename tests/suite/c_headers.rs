//! What the headers of glibc, Linux, gcc and clang are made of. The headers here stand in for theirs.

use crate::support::Folder;

/// A folder with a system header, and a program that includes it.
fn with_header(header: &str, program: &str) -> Folder {
    let folder = Folder::with("a.c", format!("#include \"system.h\"\n{program}"));
    folder.write("system.h", format!("#pragma GCC system_header\n{header}"));
    folder
}

#[test]
fn a_transparent_union_takes_a_pointer_for_any_member() {
    let header = "struct any { short kind; }; struct wide { short kind, more; };
        typedef union { const struct any *__restrict any; const struct wide *wide; }
            address __attribute__((__transparent_union__));
        union __attribute__((transparent_union)) number { int *pointer; long value; };
        int kind(address); long value(union number);";
    let program = "int main(void) {
            struct any any = {1}; struct wide wide[] = {{2}}; void *untyped = wide; address whole = {&any};
            return kind(&any) + kind(wide) + kind(untyped) + kind(0) + kind(whole) + value(100L);
        }";
    let folder = with_header(header, program);
    folder.write(
        "b.c",
        "int kind(short *p) { return p ? *p : 10; } long value(long n) { return n; }",
    );
    folder.gcc("-c b.c");
    assert_eq!(folder.sic_line("run a.c b.o --verify").status, Some(116));
    let message = with_header(header, "int f(char *p) { return kind(p); }").sic_line("-c a.c");
    assert!(message.fails(1).contains("but this is `char *`"));
}

#[test]
fn the_systems_sockets_work_with_gnu_source() {
    let source =
        "#define _GNU_SOURCE\n#include <arpa/inet.h>\n#include <error.h>\n#include <sys/un.h>
        int main(void) {
            struct sockaddr_un address; socklen_t size = sizeof address; int pair[2];
            if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair)) error(1, 0, \"no sockets\");
            getsockname(pair[0], (struct sockaddr *)&address, &size);
            return getpeername(pair[0], &address, &size) || address.sun_family != AF_UNIX;
        }";
    Folder::with("a.c", source).sic_line("run a.c").ok();
}

#[test]
fn an_enum_of_the_systems_may_need_64_bits() {
    let header = "enum mask { LOW = 1, MIDDLE = 1u << 31, HIGH = 0xffULL << 32 }; enum { BELOW = -(1L << 40) };";
    let program = "int main(void) {
            enum mask mask = HIGH | LOW;
            return !(sizeof mask == 8 && sizeof LOW == 4 && sizeof MIDDLE == 8 && mask >> 32 == 255 && BELOW < 0);
        }";
    with_header(header, program).sic_line("run a.c --verify").ok();
}

#[test]
fn a_record_of_the_systems_is_refused_only_where_it_is_needed() {
    let header = "struct ring { union { int head; struct { struct { } none; int items[]; }; }; };
        struct arguments { long all[0]; };
        struct lanes { int all __attribute__((vector_size(16))); };
        struct __attribute__((scalar_storage_order(\"big-endian\"))) packet { int length; };";
    with_header(header, "int main(void) { struct ring *p = 0; return !!p; }")
        .sic_line("run a.c")
        .ok();
    let sizes = "int main(void) { return sizeof(struct ring) + sizeof(struct arguments); }";
    assert_eq!(with_header(header, sizes).sic_line("run a.c").status, Some(4));
    for (tag, cause) in [("lanes", "vector_size"), ("packet", "storage_order")] {
        let message = with_header(header, &format!("struct {tag} x;")).sic_line("-c a.c").fails(1);
        assert!(message.lines().next().unwrap().contains(cause), "{message}");
    }
}

#[test]
fn a_body_that_a_header_offers_for_a_library_function_is_not_needed() {
    let header = r#"#define OFFER extern __inline __attribute__((__gnu_inline__))
        #define FORCE OFFER __attribute__((__always_inline__))
        int abs(int), same_abs(int) __asm__("abs"), printf(const char *, ...), own(void);
        OFFER int abs(int n) { return n < 0 ? same_abs(n) : n; }
        OFFER int own(void) { union { int n; } old = { n: 1 }; return old.n; }
        FORCE int printf(const char *format, ...) { return __builtin___printf_chk(1, format, __builtin_va_arg_pack()); }
        FORCE int nowhere_else(void) { return 3; }"#;
    let program = r#"int own(void) { return 2; }
        int main(void) { printf("%d %d %d", abs(-1), own(), nowhere_else()); }"#;
    assert_eq!(with_header(header, program).sic_line("run a.c").ok(), "1 2 3");
}

#[test]
fn the_systems_headers_work_when_told_to_fortify() {
    let source = r#"#define _FORTIFY_SOURCE 3
        #include <ctype.h>
        #include <fcntl.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        #include <wchar.h>
        int main(void) {
            char text[8];
            snprintf(text, sizeof text, "%c%c", toupper('a'), btowc('b'));
            printf("%s", strcat(text, "c"));
        }"#;
    assert_eq!(Folder::with("a.c", source).sic_line("run a.c -O2").ok(), "Abc");
}

#[test]
fn the_macros_of_glibc_and_linux_find_the_built_ins_that_they_need() {
    let source = "#define _GNU_SOURCE\n#include <asm/byteorder.h>\n#include <math.h>
        int main(int one, char **words) {
            if (issignaling(1.0f) || issignaling(NAN + 1.0)) return 2;
            switch (256) case __cpu_to_be16(1):
                if (__cpu_to_be32(one) == 1 << 24 && __be64_to_cpu(one) == 1ul << 56)
                    return !(M_PIf64 == M_PI && sizeof M_PIf32 == 4 && HUGE_VAL_F64 == INFINITY);
            return 1;
        }";
    Folder::with("a.c", source).sic_line("run a.c -lm").ok();
}

#[test]
fn tgmath_chooses_a_function_by_the_types_of_its_arguments() {
    let source = r#"#include <stdio.h>
        #include <tgmath.h>
        int main(void) {
            int n = 4; float x = 2;
            printf("%zu %zu %zu %zu ", sizeof sqrt(x), sizeof sqrt(n), sizeof pow(x, n), sizeof ldexp(x, n));
            printf("%g %g %ld ", sqrt(n++), fma(x, x, fabs(-x)), lround(x));
            printf("%d", n);
        }"#;
    assert_eq!(Folder::with("a.c", source).sic_line("run a.c -lm").ok(), "4 8 8 4 2 6 2 5");
}

#[test]
fn only_the_prototypes_that_matter_are_parsed() {
    let header = "extern int spare(int) __attribute__((const)); extern int abs(int);
        extern struct tag *tagged(void); extern int takes(struct tag *);
        extern int first(void), second(void); extern int renamed asm(\"other\");";
    let program = "int f(struct tag *p) { return abs(takes(p)) + second() + renamed; }";
    let tree = with_header(header, program).sic_line("a.c --validate --dump-after parse-c").ok();
    assert!(tree.contains("abs") && !tree.contains("spare"), "{tree}");
    let error = with_header(header, "int f(void) { return spar(1); }").sic_line("-c a.c").fails(1);
    assert!(error.contains("`spare`"), "{error}");
}
