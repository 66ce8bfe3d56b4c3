int printf(const char *, ...);
struct pair { short left : 5; double right; };
static struct pair start = {0, 40.0};
int main(void) {
    struct pair pair = start;
    int steps[2] = {1, 1};
    for (int i = 0; i < 2; i++) switch (steps[i]) { case 1: pair.left++; }
    printf("%d\n", (int)(pair.right + pair.left));
    return 3;
}
