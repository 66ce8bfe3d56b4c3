/* C23, most of which gcc 12 lacks, so that this is not among the programs that gcc runs too. */
#include <stdio.h>
#include <stdarg.h>
#include <stddef.h>
#define SCALE 2
[[nodiscard("why")]] static bool is_even(int n) { return n % 2 == 0 ? true : false; }
[[maybe_unused, gnu::noinline]] static int second(int, int n [[maybe_unused]]) { return n; }
static int sum(...) {
    va_list list;
    va_start(list);
    int a = va_arg(list, int), b = va_arg(list, int);
    va_end(list);
    return a + b;
}
struct [[gnu::packed]] tight { char c; int n; };
struct point { int x, y; unsigned low : 2; };
enum colour : unsigned char;
enum colour : unsigned char { RED [[deprecated]], GREEN = 200 };
enum : long { FAR = 1 };
constexpr int size = 2 + 1, twice = size * 2;
constexpr struct point corner = {.y = size, .low = 3};
constexpr double half = 0.5;
static int table[twice + corner.y + corner.x];
static double quarter = half * half;
static_assert(sizeof table == 9 * sizeof(int));
static_assert(alignof(long) == 8, "long");
auto global = 3u;
static thread_local int own = 1;
int main() {
    alignas(64) char aligned = u8'x';
    int zeros[3] = {}, zero = {}, *none = nullptr;
    struct point point = {}, copy = corner;
    nullptr_t null = nullptr;
    constexpr short local = 1'000 / SCALE;
    static int from_local = local;
    auto sum_of = 1'0.2'5 * SCALE + 0x1'f;
    typeof_unqual(size) changing = 1;
    typeof(changing) *pointer = null;
    switch (++changing) {
    case size - 1:
        int inner = second(0, 4);
        printf("%d ", inner);
        [[fallthrough]];
    case local:
    }
    printf("%d %zu %zu %d %zu\n", is_even(2), sizeof true, sizeof(struct tight), sum(3, 4), sizeof u8'x');
    printf("%zu %zu %d %g %d %g\n", sizeof GREEN, sizeof FAR, from_local, quarter, copy.y + corner.low, sum_of);
    printf("%d %d %d %d\n", zeros[2] + zero + point.y, !none && pointer == nullptr && !null, aligned, (int)((size_t)&aligned % 64));
    printf("%d %d %d\n", _Generic(nullptr, void *: 1, nullptr_t: 2), _Generic(global, unsigned: 1), *&size + own);
#ifdef OLDER
    {
        typedef int bool;
        enum { false, true = 7 };
        int nullptr = 2, constexpr = 3, alignas(int), static_assert = 4, alignof = 5;
        printf("%zu %d %d\n", sizeof(bool), true, nullptr + constexpr + static_assert + alignof);
    }
#endif
    [[maybe_unused]] last:
}
