//! gcc's options, and what sic does with each.
//!
//! An option that changes what a correct program means is honoured or refused. One that is in no row
//! is an error, which is how a configure script learns to do without it.

use Treatment::{Harmless, Long, Means, Own, Refused, ValueOf};

#[derive(Clone, Copy)]
pub enum Treatment {
    /// sic has it too, and clap parses it as it is.
    Own,
    /// The same, once it has a second dash.
    Long,
    /// It is another name for these options of sic's.
    Means(&'static str),
    /// Each of its words becomes a value of each of these options of sic's, which keep their order.
    ValueOf(&'static [&'static str]),
    /// It changes nothing that a correct program can rely on. Nor does its `-fno-` or `-mno-` form.
    Harmless,
    /// sic cannot do what it asks, for this reason.
    Refused(&'static str),
}

const CPP: &str = "--for-cpp=";
const LINKER: &str = "--for-linker=";

/// The first row with a pattern that fits a word decides. A pattern is an option, and then perhaps:
///
/// - `*`, if any text may follow in the same word;
/// - `_`, if the next word is its value;
/// - `?`, if its value may be in either place.
pub const OPTIONS: &[(Treatment, &str)] = &[
    // How far to go.
    (Means("--validate"), "-fsyntax-only"),
    (Means("-v"), "--verbose"),
    (
        ValueOf(&["--query="]),
        "-dumpversion -dumpfullversion -dumpmachine -print-search-dirs -print-file-name=* \
         -print-prog-name=* -print-libgcc-file-name -print-multi-os-directory \
         -print-multi-directory -print-multi-lib -print-multiarch -print-sysroot \
         --print-search-dirs --print-file-name=* --print-prog-name=* --print-libgcc-file-name \
         --print-multi-os-directory --print-multiarch --print-sysroot",
    ),
    // The preprocessor.
    (
        ValueOf(&[CPP]),
        "-include? -imacros? -isystem? -iquote? -idirafter? -isysroot? -iprefix? \
         -iwithprefixbefore? -iwithprefix? -nostdinc -undef -trigraphs -H \
         -finput-charset=* -fmacro-prefix-map=* -ffile-prefix-map=* -fdollars-in-identifiers \
         -fmax-include-depth=*",
    ),
    (ValueOf(&["--for-cpp-output="]), "-P -C -CC -dM -dD -dN -dI -dU -fdirectives-only"),
    (ValueOf(&["--dependencies="]), "-M -MM -MD -MMD -MP -MG -MF? -MT? -MQ? -Wp,-M*"),
    (ValueOf(&[CPP]), "-Wp,* -Xpreprocessor_"),
    (ValueOf(&[CPP, LINKER]), "--sysroot=* --sysroot_"),
    // The assembler and the linker.
    (ValueOf(&["--for-assembler="]), "-Wa,* -Xassembler_"),
    (
        ValueOf(&[LINKER]),
        "-Wl,* -Xlinker_ -static --static -static-pie -pie -no-pie -r -s \
         -rdynamic -export-dynamic -nostdlib -nostartfiles -nodefaultlibs -nolibc -static-libgcc \
         -shared-libgcc -static-libstdc++ -fuse-ld=* -B? -z? -u? -T? -e? --entry=*",
    ),
    (Means("-fPIC --for-linker=-shared"), "-shared --shared"),
    (Long, "-pthread"),
    // The language.
    (Long, "-std=*"),
    (Means("--std=c90"), "-ansi"),
    (Means("-W-pedantic"), "--pedantic"),
    (Means("-W-pedantic-errors"), "--pedantic-errors"),
    (ValueOf(&["-W"]), "-W* -w -pedantic -pedantic-errors"),
    (
        Own,
        "-fpermissive -fno-permissive -fwrapv -fno-wrapv -fstrict-overflow -fno-strict-overflow \
         -fstrict-aliasing -fno-strict-aliasing -fgnu89-inline -fno-gnu89-inline -fPIC -fpic \
         -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie -fcommon -fno-common -fvisibility=* \
         -ftls-model=* -fsigned-char -fno-signed-char -funsigned-char -fno-unsigned-char \
         -frounding-math -fno-rounding-math -fsignaling-nans -fno-signaling-nans \
         -fbuiltin -fno-builtin -fno-builtin-* -ffreestanding -fhosted -fexceptions -fno-exceptions",
    ),
    // What sic cannot do.
    (Refused("it compiles only for x86-64, with pointers of 64 bits"), "-m16 -m32 -mx32"),
    (
        Refused("it lays out types and passes values only as the target's ABI says"),
        "-fshort-enums -fshort-wchar -fpack-struct* -funsigned-bitfields -fno-signed-bitfields \
         -mms-bitfields -malign-double -mlong-double-64 -mlong-double-128 -mabi=ms -mregparm=* \
         -fpcc-struct-return -fleading-underscore -fcall-* -ffixed-* -fno-reg-struct-return",
    ),
    (
        Refused("its code computes with the SSE and x87 registers"),
        "-mno-sse -mno-sse2 -msoft-float -mgeneral-regs-only -mfpmath=387 -mno-80387",
    ),
    (
        Refused("it adds no checks or counters to a program; `--check` finds undefined behaviour"),
        "-fsanitize=* -ftrapv -p -pg --coverage -coverage -fprofile-arcs -fprofile-generate* \
         -ftest-coverage -finstrument-functions -fsplit-stack",
    ),
    (
        Refused("it does not have this dialect of C"),
        "-fopenmp -fopenacc -fms-extensions -fplan9-extensions -fblocks -fgnu-tm -traditional* \
         -fsingle-precision-constant -fexec-charset=* -fwide-exec-charset=*",
    ),
    // Levels of optimisation and of debugging information. sic has one of each.
    (Means("-O1"), "-O"),
    (Means("-O3"), "-Ofast -O4 -O5 -O6 -O7 -O8 -O9*"),
    (Means("--g0"), "-g0 -ggdb0"),
    (
        Means("-g"),
        "-g1 -g2 -g3 -ggdb -ggdb1 -ggdb2 -ggdb3 -gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5 \
         -gline-tables-only",
    ),
    (
        Harmless,
        "-gz -gz=* -gstrict-dwarf -gno-* -gcolumn-info -grecord-gcc-switches -gdwarf32 \
         -fdebug-prefix-map=* -fdebug-types-section -fvar-tracking* -feliminate-unused-debug-* \
         -fdwarf2-cfi-asm -frecord-gcc-switches -fident -fverbose-asm",
    ),
    // What sic does in any case.
    (
        Harmless,
        "-m64 -mabi=sysv -mcmodel=small -mfpmath=sse -m80387 -mhard-float -mred-zone -mieee-fp \
         -mlong-double-80 -fsigned-bitfields -fno-unsigned-bitfields -fno-short-enums \
         -fno-short-wchar -mno-ms-bitfields -fno-trapv -fno-sanitize* -fsanitize-recover* \
         -fno-openmp -fno-ms-extensions -fno-profile-* -fno-test-coverage \
         -fasynchronous-unwind-tables -funwind-tables -fexcess-precision=* \
         -fextended-identifiers -fasm -freg-struct-return",
    ),
    // How the compiler works, and how its messages look.
    (
        Harmless,
        "-pipe -no-canonical-prefixes -fdiagnostics-* -fmessage-length=* -fmax-errors=* \
         -fshow-column -ftabstop=* -ftrack-macro-expansion* -frandom-seed=* -fworking-directory \
         -fcanonical-system-headers -fpch-* --param_ --param=* -fanalyzer -fopt-info*",
    ),
    // Hardening, which only changes what happens after undefined behaviour.
    (
        Harmless,
        "-fstack-protector -fstack-protector-all -fstack-protector-strong \
         -fstack-protector-explicit -fstack-clash-protection -fstack-check -fcf-protection \
         -fcf-protection=* -ftrivial-auto-var-init=* -fzero-call-used-regs=* \
         -fstrict-flex-arrays* -fdelete-null-pointer-checks -fwrapv-pointer -mshstk -fharden-*",
    ),
    // Leave to use more instructions, or to be less exact. sic takes none, and so defines no macro
    // such as `__AVX2__` or `__FAST_MATH__`.
    (
        Harmless,
        "-march=* -mtune=* -mmmx -msse -msse2 -msse3 -mssse3 -msse4* -mavx* -mfma -mf16c -mbmi \
         -mbmi2 -mpopcnt -mlzcnt -maes -mpclmul -msha -mcrc32 -mcx16 -mmovbe -madx -mrdrnd \
         -mprefer-vector-width=* -mvzeroupper -mtls-dialect=* -ffast-math -fmath-errno \
         -funsafe-math-optimizations -ffinite-math-only -fassociative-math -freciprocal-math \
         -fsigned-zeros -ftrapping-math -ffp-contract=* -ffloat-store -fcx-limited-range",
    ),
    // Single optimisations. A pipeline chooses sic's.
    (
        Harmless,
        "-flto -flto=* -flto-* -ffat-lto-objects -fuse-linker-plugin -fwhole-program \
         -fomit-frame-pointer -momit-leaf-frame-pointer -ffunction-sections \
         -fdata-sections -fplt -fsemantic-interposition -finline* -funroll-* -fpeel-loops \
         -funswitch-loops -fsplit-loops -ftree-* -fipa-* -floop-* -fgraphite* -fgcse* -fsched* \
         -falign-* -freorder-* -fmerge-constants -fmerge-all-constants -foptimize-* -fjump-tables \
         -fcrossjumping -fexpensive-optimizations -fstrength-reduce -fforce-addr -fdefer-pop \
         -frename-registers -fweb -ftracer -fivopts -fprefetch-loop-arrays -fvect-cost-model* \
         -fguess-branch-probability -fif-conversion* -fpartial-inlining -fpeephole* \
         -fcaller-saves -fthread-jumps -fshrink-wrap -fconserve-stack -fstack-reuse=* \
         -ftoplevel-reorder -faggressive-loop-optimizations -fzero-initialized-in-bss \
         -fprofile-use* -fprofile-correction -fopenmp-simd -fdce -fdse -fcse-* \
         -frerun-cse-after-loop -fcode-hoisting -fearly-inlining -findirect-inlining \
         -fdevirtualize* -ffinite-loops -fforward-propagate -fira-* -fisolate-* -flifetime-dse* \
         -fmodulo-sched* -fmove-loop-* -fpredictive-commoning -fprintf-return-value \
         -fselective-scheduling* -fsel-sched-* -fsplit-paths -fsplit-ivs-in-unroller -fssa-* \
         -fstore-merging -fvariable-expansion-in-unroller -fallow-store-data-races \
         -funit-at-a-time",
    ),
    // These are for C++, and gcc passes over them in C.
    (Harmless, "-frtti -fthreadsafe-statics -fvisibility-inlines-hidden -fstrict-enums"),
    // sic's own short options.
    (Own, "-c* -S* -E -g -gc -gS -v -h -V -o* -O* -I* -D* -U* -L* -l* -x* -j*"),
];
