/* A shared library whose definitions host.c replaces, copies and compares. */
int counter = 1;
int table[4] = {10, 20, 30, 40};
int *const last = &table[3], *const past = table + 4;
int hook(void) { return 1; }
int (*const hooks[])(void) = {hook};
int call_hook(void) { return hook() * 100 + hooks[0]() * 10 + counter; }
int same(void) { return 7; }
int (*address_of_same(void))(void) { return same; }
static int own_hook(void) __attribute__((alias("hook")));
int call_own_hook(void) { return own_hook(); }

__attribute__((visibility("hidden"))) int secret(void) { return 3; }
__attribute__((visibility("protected"))) int guarded(void) { return 4; }
#pragma GCC visibility push(hidden)
int quiet = 5;
__attribute__((visibility("default"))) int loud = 6;
#pragma GCC visibility pop
int digits(void) { return secret() * 1000 + guarded() * 100 + quiet * 10 + loud; }

_Thread_local int shared_local = 8;
extern __thread int hosts_local;
int next_local(void) {
    static __thread struct { char c; _Alignas(32) long n; } own;
    return (int)++own.n * 100 + shared_local * 10 + hosts_local + (int)((long)&own.n % 32);
}

int started;
__attribute__((constructor)) static void start(void) { started = 9; }
