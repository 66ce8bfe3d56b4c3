#include <pthread.h>
#include <stdio.h>

extern int counter, table[4], *const last, *const past, started;
extern _Thread_local int shared_local;
_Thread_local int hosts_local = 1;
int call_hook(void), call_own_hook(void), same(void), (*address_of_same(void))(void);
int digits(void), next_local(void);

int hook(void) { return 2; }
int secret(void) { return 0; }
int guarded(void) { return 0; }
int quiet, loud = 7;

static void *in_thread(void *unused) {
    printf("thread %d\n", next_local());
    return unused;
}

int main(void) {
    pthread_t thread;
    counter = 3, table[3]++, shared_local = 2, hosts_local = 3;
    printf("%d %d %d %d\n", call_hook(), call_own_hook(), *last, past == table + 4);
    printf("%d %d %d\n", address_of_same() == same, digits(), started);
    printf("main %d\n", next_local());
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    printf("main %d\n", next_local());
}
