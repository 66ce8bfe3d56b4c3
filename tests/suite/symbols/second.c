#include <stdio.h>

struct entry { char name[3]; };
static const struct entry two __attribute__((used, section("entries"))) = {"bc"};

int replaced(void) { return 10; }
__attribute__((weak)) int kept(void) { return 20; }
const int limit = 30;
int handler(void) { return 50; }

int tentative = 70, grown[100] __attribute__((common));
int sum_grown(void) { return grown[99] = grown[0] + 1; }

__attribute__((constructor(101))) static void early(void) { printf("101 "); }
