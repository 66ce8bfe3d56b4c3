// Runs `traced` one instruction at a time, and has libgcc unwind the stack after each. Every walk
// must lead back to the call, with the registers that a callee saves as they were there.

#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100, MOST_STEPS = 60000 };

// Each of these registers holds 1000 more than DWARF's number for it.
static const int saved[] = {3, 6, 12, 13, 14, 15};
void step_through(void);
extern char returned[], __executable_start[];
__asm__(".text\n"
        "step_through:\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $1003, %ebx; mov $1006, %ebp; mov $1012, %r12d\n"
        "mov $1013, %r13d; mov $1014, %r14d; mov $1015, %r15d\n"
        "pushf; orq $0x100, (%rsp); popf\n"
        "call traced\n"
        "returned:\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n");

static long steps;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *is_right) {
    if (_Unwind_GetIP(frame) != (_Unwind_Ptr)returned) return _URC_NO_REASON;
    *(int *)is_right = 1;
    for (int i = 0; i < 6; i++) *(int *)is_right &= _Unwind_GetGR(frame, saved[i]) == 1000u + saved[i];
    return _URC_END_OF_STACK;
}

static void stepped(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    char *at = (char *)registers[REG_RIP];
    if (at == returned || ++steps == MOST_STEPS) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    int is_right = 0;
    _Unwind_Backtrace(visit, &is_right);
    if (!is_right) {
        fprintf(stderr, "lost at %#lx\n", (long)(at - __executable_start));
        _Exit(1);
    }
}

int main(void) {
    struct sigaction action = {.sa_sigaction = stepped, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    step_through();
    fprintf(stderr, "%ld\n", steps);
}
