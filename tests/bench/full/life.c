// Arrays of arrays: Conway's life on a torus, and shortest paths between all pairs.
#include <stdio.h>
#include <stdlib.h>

typedef unsigned char byte;

static byte **grid(int size) {
    byte **rows = calloc(size, sizeof *rows);
    for (int y = 0; y < size; y++) rows[y] = calloc(size, 1);
    return rows;
}

static void step(byte **from, byte **to, int size) {
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            int around = 0;
            for (int dy = -1; dy < 2; dy++) {
                for (int dx = -1; dx < 2; dx++) {
                    if (dy != 0 || dx != 0) around += from[(y + dy) & (size - 1)][(x + dx) & (size - 1)];
                }
            }
            to[y][x] = around == 3 || (around == 2 && from[y][x] == 1);
        }
    }
}

static void shorten(int **distance, int n) {
    for (int k = 0; k < n; k++) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                int through = distance[i][k] + distance[k][j];
                if (through < distance[i][j]) distance[i][j] = through;
            }
        }
    }
}

static int seed = 1;

static int next_random(void) {
    seed = seed * 1103515245 + 12345;
    return seed >> 16 & 0x7FFF;
}

int main(void) {
    byte **cells = grid(128), **spare = grid(128);
    for (int y = 0; y < 128; y++) {
        for (int x = 0; x < 128; x++) cells[y][x] = next_random() % 3 == 0;
    }
    for (int generation = 0; generation < 600; generation++) {
        step(cells, spare, 128);
        byte **old = cells;
        cells = spare;
        spare = old;
    }
    int alive = 0;
    for (int y = 0; y < 128; y++) {
        for (int x = 0; x < 128; x++) alive += cells[y][x];
    }
    printf("%d\n", alive);

    int **distance = calloc(500, sizeof *distance);
    for (int i = 0; i < 500; i++) {
        distance[i] = calloc(500, sizeof **distance);
        for (int j = 0; j < 500; j++) distance[i][j] = next_random() + 1;
    }
    shorten(distance, 500);
    int total = 0;
    for (int i = 0; i < 500; i++) {
        for (int j = 0; j < 500; j++) total += distance[i][j];
    }
    printf("%d\n", total);
    return 0;
}
