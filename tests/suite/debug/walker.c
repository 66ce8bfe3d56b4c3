// Walks the stack from under `outer`, as Windows does it. It prints which function each frame
// belongs to, and whether undoing them all gives back the registers that a callee saves.

#include <stdio.h>
#include <string.h>
#include <windows.h>

int outer(int), floats(int), large(int), huge(int), crowded(int);
int main(void);

static CONTEXT before;

static const char *name(DWORD64 address) {
    DWORD64 base;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(address, &base, NULL);
#define KNOW(function) \
    if (entry && base + entry->BeginAddress == (DWORD64)function) return #function;
    KNOW(outer) KNOW(floats) KNOW(large) KNOW(huge) KNOW(crowded) KNOW(main)
    return "?";
}

int walk(int n) {
    void *callers[6];
    int count = RtlCaptureStackBackTrace(1, 6, callers, NULL);
    for (int i = 0; i < count; i++) printf("%s ", name((DWORD64)callers[i]));

    CONTEXT now;
    RtlCaptureContext(&now);
    int had_changed = now.Rbx != before.Rbx && memcmp(&now.Xmm6, &before.Xmm6, 16);
    for (int i = 0; i < 6; i++) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(now.Rip, &base, NULL);
        if (entry) RtlVirtualUnwind(0, base, now.Rip, entry, &now, &data, &frame, NULL);
    }
    // rbx, rsp, rbp, rsi and rdi lie in a row.
    int is_back = !memcmp(&now.Rbx, &before.Rbx, 5 * 8) && !memcmp(&now.R12, &before.R12, 4 * 8) &&
                  !memcmp(&now.Xmm6, &before.Xmm6, 10 * 16);
    printf("%s%s", is_back ? "restored" : "lost", had_changed ? "" : ", untouched");
    return n;
}

int main(void) {
    __asm__ volatile("pcmpeqd %%xmm6, %%xmm6; pcmpeqd %%xmm8, %%xmm8" ::: "xmm6", "xmm8");
    RtlCaptureContext(&before);
    outer(3);
    return 0;
}
