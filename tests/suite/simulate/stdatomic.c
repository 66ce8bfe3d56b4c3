// <stdatomic.h> is sic's own.
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
    atomic_flag busy = ATOMIC_FLAG_INIT;
    atomic_uint_least16_t n;
    uint_least16_t expected = 1;
    atomic_init(&n, 65535);
    int sum = atomic_fetch_add(&n, 3), old = atomic_exchange(&n, 7);
    int failed = atomic_compare_exchange_weak(&n, &expected, 9);
    int stored = atomic_compare_exchange_strong(&n, &expected, 9);
    int first = atomic_flag_test_and_set(&busy), second = atomic_flag_test_and_set(&busy);
    printf("%d %d %d %d %d %d %d\n", sum, old, failed, stored, atomic_load(&n), first, second);
}
