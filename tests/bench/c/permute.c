// Small arrays: fannkuch, heap sort, merge sort of a linked list, and a radix sort.
#include <stdio.h>
#include <string.h>

struct node { int key; struct node *next; };

static int keys[100000], spare[100000];
static struct node nodes[50000];

static unsigned next_random(void) {
    static unsigned long state = 1;
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    return (unsigned)(state >> 33);
}

static void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }

static int fannkuch(int n) {
    int order[16], copy[16], count[16], most = 0, r = n;
    for (int i = 0; i < n; i++) order[i] = i;
    for (;;) {
        for (; r != 1; r--) count[r - 1] = r;
        for (int i = 0; i < n; i++) copy[i] = order[i];
        int flips = 0;
        for (int k; (k = copy[0]) != 0; flips++) {
            for (int i = 0, j = k; i < j; i++, j--) swap(&copy[i], &copy[j]);
        }
        if (flips > most) most = flips;
        for (;; r++) {
            if (r == n) return most;
            int first = order[0];
            for (int i = 0; i < r; i++) order[i] = order[i + 1];
            order[r] = first;
            if (--count[r] > 0) break;
        }
    }
}

static void sift(int *a, int root, int n) {
    for (int child; (child = 2 * root + 1) < n; root = child) {
        if (child + 1 < n && a[child] < a[child + 1]) child++;
        if (a[root] >= a[child]) return;
        swap(&a[root], &a[child]);
    }
}

static void heap_sort(int *a, int n) {
    for (int i = n / 2 - 1; i >= 0; i--) sift(a, i, n);
    for (int end = n - 1; end > 0; end--) { swap(&a[0], &a[end]); sift(a, 0, end); }
}

static struct node *merge_sort(struct node *list) {
    if (!list || !list->next) return list;
    struct node *slow = list, head, *tail = &head;
    for (struct node *fast = list->next; fast && fast->next; fast = fast->next->next) slow = slow->next;
    struct node *b = slow->next;
    slow->next = 0;
    struct node *a = merge_sort(list);
    b = merge_sort(b);
    while (a && b) {
        if (a->key <= b->key) { tail->next = a; a = a->next; } else { tail->next = b; b = b->next; }
        tail = tail->next;
    }
    tail->next = a ? a : b;
    return head.next;
}

static void radix_sort(int *a, int n) {
    for (int shift = 0; shift < 32; shift += 8) {
        int starts[257] = {0};
        for (int i = 0; i < n; i++) starts[(a[i] >> shift & 255) + 1]++;
        for (int i = 0; i < 256; i++) starts[i + 1] += starts[i];
        for (int i = 0; i < n; i++) spare[starts[a[i] >> shift & 255]++] = a[i];
        memcpy(a, spare, n * sizeof *a);
    }
}

int main(void) {
    unsigned hash = fannkuch(9) + fannkuch(8);
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 100000; i++) keys[i] = next_random();
        if (round % 10 == 0) heap_sort(keys, 100000); else radix_sort(keys, 100000);
        hash = hash * 31 + keys[round * 100];
        if (round % 20 == 0) hash += fannkuch(9);
    }
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 50000; i++) nodes[i] = (struct node){next_random(), i + 1 < 50000 ? &nodes[i + 1] : 0};
        for (struct node *n = merge_sort(nodes); n; n = n->next) hash = hash * 31 + n->key;
    }
    printf("%u\n", hash);
    return 0;
}
