// Atomic objects and built-ins: each operation once, and then four threads that race.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

struct pair { short left, right; };
static _Atomic long total;
static _Atomic double real;
static atomic_flag busy = ATOMIC_FLAG_INIT;
static unsigned short narrow;
static int guarded, toggled;

static void *work(void *unused) {
    for (int i = 0; i < 20000; i++) {
        total += 3;
        for (double old = real; !atomic_compare_exchange_weak(&real, &old, old + 1);) {}
        __sync_fetch_and_add(&narrow, 1);
        __atomic_xor_fetch(&toggled, i, __ATOMIC_RELAXED);
        while (atomic_flag_test_and_set(&busy)) {}
        guarded++;
        atomic_flag_clear_explicit(&busy, memory_order_release);
    }
    return unused;
}

int main(void) {
    _Atomic signed char c = 126;
    int old = c++, new = ++c, numbers[4] = {1, 2, 3, 4}, expected = 5;
    printf("%d %d %d\n", old, new, c /= 3);
    int *_Atomic p = numbers;
    p += 2, p--;
    _Atomic(struct pair) both = (struct pair){1, 2};
    struct pair seen = atomic_exchange(&both, ((struct pair){3, 4})), now = both;
    printf("%d %d %d %zu\n", *p, seen.right, now.left, _Alignof(_Atomic(struct pair)));

    atomic_int n = 7;
    int failed = atomic_compare_exchange_strong(&n, &expected, 9);
    int stored = atomic_compare_exchange_weak(&n, &expected, 9);
    printf("%d %d %d %d\n", failed, stored, expected, atomic_load(&n));
    unsigned char byte = 0xf0;
    int *bytes = numbers;
    old = __atomic_fetch_nand(&byte, 0x3c, __ATOMIC_SEQ_CST), new = __sync_sub_and_fetch(&byte, 208);
    printf("%d %d %d\n", old, new, *__atomic_add_fetch(&bytes, 8, __ATOMIC_SEQ_CST));
    old = __sync_val_compare_and_swap(&byte, 255, 1), new = __sync_bool_compare_and_swap(&byte, 2, 3);
    __sync_synchronize();
    atomic_thread_fence(memory_order_acquire);
    printf("%d %d %d %d\n", old, new, byte, atomic_is_lock_free(&n));

    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    printf("%ld %.0f %d %d %d\n", total, real, narrow, toggled, guarded);
}
