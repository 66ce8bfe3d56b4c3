// What ISO C forbids and gcc only warns of, or lets pass in silence.
#include <stdio.h>
#include <stdarg.h>
#include <string.h>

int;
static struct pair { int first, second; };
struct last { int only };
extern int initialised = 4;
int tentative[];
inline int not_a_function = 2;
extern void etext;

const int primes[] = { 2, 3, 5 };
const struct pair origin = { 7, 8 };
const struct { struct pair pairs[2]; char name[4]; double scale; } nested = { { { 1, 2 }, { 3, 4 } }, "abc", 1.5 };
int folded[] = { primes[2], origin.second, "xyz"[1], nested.pairs[1].first, nested.name[2], strlen("four"), (int){ 9 } };
struct pair copied = origin;
double scaled = nested.scale * 2;
const int *unread = &primes[primes[0]];
int shifted = 1 << 32;
long long least = -9223372036854775808;
int wrapped = 2147483647 + 1;

int excess[2] = { 1, 2, 3, { 4 } };
struct { char text[3]; char after; } cut = { "abcdef", '!' };

static void say(char *text) { puts(text); }
static void pass_on(const char *text) { return say(text); }

static int narrow(int count, ...) {
    va_list list;
    va_start(list, count);
    int value = count ? va_arg(list, char) : 6;
    va_end(list);
    return value;
}

int main(void) {
    const int local = 3;
    static int from_local = local * 2;
    unsigned char *bytes = "\xff\q\(\x141";
    char *text = "text", **texts = &text;
    const char **constant = texts;
    void *code = say;
    void (*function)(char *) = code;
    int n = 0, scalar = { 1, n++ };
    char small[2] = "long";

    pass_on(*constant);
    function("through void *");
    n ? 1 : say("one void arm");
    printf("%d %s %x %x\n", bytes[0], bytes + 1, 'ab', 'abcde');
    printf("%d %d %d %d\n", bytes == text, text == 1, text > 0, code == function);
    printf("%d %d %d %d %d\n", initialised, tentative[0], not_a_function, &etext != 0, narrow(0));
    printf("%d %lld %d\n", shifted, least, -9223372036854775808 < 0);
    for (int i = 0; i < 7; i++)
        printf("%d ", folded[i]);
    printf("%d %g %d %d %d\n", copied.first, scaled, *unread, wrapped, from_local);
    printf("%d %.3s%c %d %d %.2s\n", excess[1], cut.text, cut.after, scalar, n, small);
}
