// Structs that hold arrays: Kruskal's spanning tree, with a heap of edges and union-find.
#include <stdio.h>
#include <stdlib.h>

typedef struct { int from, to, weight; } Edge;
typedef struct { Edge **items; int count, room; } Heap;
typedef struct { int *parent, *size; } Sets;

static void push(Heap *heap, Edge *edge) {
    if (heap->count == heap->room) {
        heap->room *= 2;
        heap->items = realloc(heap->items, heap->room * sizeof *heap->items);
    }
    int i = heap->count++;
    while (i > 0 && heap->items[(i - 1) / 2]->weight > edge->weight) {
        heap->items[i] = heap->items[(i - 1) / 2];
        i = (i - 1) / 2;
    }
    heap->items[i] = edge;
}

static Edge *pop(Heap *heap) {
    Edge *top = heap->items[0];
    Edge *last = heap->items[--heap->count];
    int i = 0;
    while (2 * i + 1 < heap->count) {
        int child = 2 * i + 1;
        if (child + 1 < heap->count && heap->items[child + 1]->weight < heap->items[child]->weight) child++;
        if (heap->items[child]->weight >= last->weight) break;
        heap->items[i] = heap->items[child];
        i = child;
    }
    heap->items[i] = last;
    return top;
}

static int find(Sets *sets, int x) {
    while (sets->parent[x] != x) {
        sets->parent[x] = sets->parent[sets->parent[x]];
        x = sets->parent[x];
    }
    return x;
}

static int unite(Sets *sets, int x, int y) {
    int a = find(sets, x), b = find(sets, y);
    if (a == b) return 0;
    if (sets->size[a] < sets->size[b]) {
        int smaller = a;
        a = b;
        b = smaller;
    }
    sets->parent[b] = a;
    sets->size[a] += sets->size[b];
    return 1;
}

static long state = 1;

static int next_random(int bound) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return (int)(state >> 33 & 0x7FFFFFFF) % bound;
}

int main(void) {
    long total = 0;
    for (int round = 0; round < 80; round++) {
        int nodes = 4000 + round;
        Heap heap = {malloc(4 * sizeof(Edge *)), 0, 4};
        for (int i = 0; i < 5 * nodes; i++) {
            Edge *edge = malloc(sizeof *edge);
            edge->from = next_random(nodes);
            edge->to = next_random(nodes);
            edge->weight = next_random(100000);
            push(&heap, edge);
        }
        Sets sets = {calloc(nodes, sizeof(int)), calloc(nodes, sizeof(int))};
        for (int i = 0; i < nodes; i++) {
            sets.parent[i] = i;
            sets.size[i] = 1;
        }
        while (heap.count > 0) {
            Edge *edge = pop(&heap);
            if (unite(&sets, edge->from, edge->to)) total += edge->weight;
            free(edge);
        }
        free(heap.items);
        free(sets.parent);
        free(sets.size);
    }
    printf("%ld\n", total);
    return 0;
}
