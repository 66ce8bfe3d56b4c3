//! What becomes of each attribute that sic does not act on.

use crate::framework::{Os, Target};

/// The attributes that cannot change what a correct program does.
#[rustfmt::skip]
const ADVISORY: &[&str] = &[
    // They ask for a warning or an error, or silence one.
    "access", "btf_decl_tag", "btf_type_tag", "counted_by", "deprecated", "designated_init", "error",
    "expected_throw", "fallthrough", "fd_arg", "fd_arg_read", "fd_arg_write", "flag_enum",
    "format_arg", "nonstring", "null_terminated_string_arg", "sentinel", "strict_flex_array",
    "tainted_args", "unavailable", "warn_if_not_aligned", "warn_unused",
    "warn_unused_result", "warning",
    // They promise something, which a compiler need not rely on.
    "alloc_align", "alloc_size", "assume", "assume_aligned", "leaf", "malloc", "nonnull",
    "nonnull_if_nonzero", "nothrow", "reproducible", "returns_nonnull", "unsequenced",
    // They bear only on speed, or on what a debugger shows.
    "artificial", "flatten", "nodebug", "noplt", "simd", "target_clones",
    // They turn off what sic never does.
    "externally_visible", "no_address_safety_analysis", "no_icf", "no_instrument_function",
    "no_profile_instrument_function", "no_sanitize", "no_sanitize_address", "no_sanitize_coverage",
    "no_sanitize_thread", "no_sanitize_undefined", "no_split_stack", "no_stack_limit",
    "no_stack_protector", "nocf_check", "uninitialized",
    // They matter only with options that sic lacks, or on 32-bit x86.
    "callee_pop_aggregate_return", "cdecl", "cf_check", "fastcall", "fentry_name", "fentry_section",
    "regparm", "sseregparm", "stack_protect", "stdcall", "thiscall",
];

/// The attributes with which gcc would compile the program differently, in a way that it can see.
#[rustfmt::skip]
const SIGNIFICANT: &[&str] = &[
    "copy", "force_align_arg_pointer", "function_return", "gcc_struct", "hardbool", "ifunc",
    "indirect_branch", "indirect_return", "interrupt", "ms_abi", "ms_hook_prologue", "ms_struct",
    "musttail", "naked", "no_callee_saved_registers", "no_caller_saved_registers", "no_reorder",
    "noinit", "patchable_function_entry", "persistent", "scalar_storage_order", "strub", "symver",
    "sysv_abi", "vector_mask", "vector_size", "zero_call_used_regs",
];

pub enum Treatment {
    PassOver,
    Refuse,
    /// gcc does not know it either, and warns.
    Warn,
}

pub fn treatment(name: &str, target: Target) -> Treatment {
    match (name, target.os) {
        // These ask for what the system does anyway.
        ("sysv_abi" | "gcc_struct", Os::Linux) | ("ms_abi" | "ms_struct", Os::Windows) => {
            Treatment::PassOver
        }
        ("dllexport" | "selectany" | "shared", Os::Windows) => Treatment::Refuse,
        _ if ADVISORY.contains(&name) => Treatment::PassOver,
        _ if SIGNIFICANT.contains(&name) => Treatment::Refuse,
        _ => Treatment::Warn,
    }
}

/// gcc's name for one of C23's own attributes.
pub fn gnu_name(standard: &'static str) -> Option<&'static str> {
    match standard {
        "maybe_unused" => Some("unused"),
        "nodiscard" => Some("warn_unused_result"),
        "noreturn" | "Noreturn" => Some("noreturn"),
        "deprecated" | "fallthrough" | "reproducible" | "unsequenced" => Some(standard),
        _ => None,
    }
}
