// Characters: a tokeniser with a trie of names, a matcher of patterns, and base 64.
#include <stdio.h>

enum kind { END, NAME, NUMBER, STRING, OPERATOR, BRACKET };
struct token { enum kind kind; const char *start; int length; long value; };
struct lexer { const char *at; int line; };
struct trie { short child[26]; int count; };

static char text[200001], coded[270000];
static struct trie trie[4000];
static int trie_size = 1;
static const char *pieces[] = {"while", "count", "index", "x", "return", "12", "40961", "7", "(", ")", "{", "}",
                               "+", "<=", "==", "\"some text\"", "\n", "// a note\n", "total", ";"};

static unsigned next_random(void) {
    static unsigned long state = 1;
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    return (unsigned)(state >> 33);
}

static int is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
static int is_digit(char c) { return c >= '0' && c <= '9'; }

static struct token next_token(struct lexer *lexer) {
    for (;;) {
        char c = *lexer->at;
        if (c == '\n') lexer->line++;
        if (c == ' ' || c == '\t' || c == '\n') lexer->at++;
        else if (c == '/' && lexer->at[1] == '/') while (*lexer->at && *lexer->at != '\n') lexer->at++;
        else break;
    }
    struct token token = {END, lexer->at, 0, 0};
    if (is_letter(*lexer->at)) {
        token.kind = NAME;
        while (is_letter(*lexer->at) || is_digit(*lexer->at)) lexer->at++;
    } else if (is_digit(*lexer->at)) {
        token.kind = NUMBER;
        while (is_digit(*lexer->at)) token.value = token.value * 10 + *lexer->at++ - '0';
    } else switch (*lexer->at++) {
        case 0: break;
        case '"':
            token.kind = STRING;
            while (*lexer->at++ != '"') {}
            break;
        case '(': case ')': case '{': case '}': token.kind = BRACKET; break;
        case '<': case '>': case '=': case '!':
            if (*lexer->at == '=') lexer->at++;
        default: token.kind = OPERATOR;
    }
    token.length = (int)(lexer->at - token.start);
    return token;
}

static int count_name(const char *name, int length) {
    int node = 0;
    for (int i = 0; i < length; i++) {
        short *child = &trie[node].child[name[i] - 'a'];
        if (!*child) *child = (short)trie_size++;
        node = *child;
    }
    return ++trie[node].count;
}

static int matches(const char *pattern, const char *s) {
    if (!*pattern) return 1;
    if (pattern[1] == '*') {
        do {
            if (matches(pattern + 2, s)) return 1;
        } while (*s && *s != '\n' && (*s++ == *pattern || *pattern == '.'));
        return 0;
    }
    return *s && (*pattern == '.' || *pattern == *s) && matches(pattern + 1, s + 1);
}

static int encode(const unsigned char *in, int length, char *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int n = 0;
    for (int i = 0; i + 2 < length; i += 3) {
        unsigned bits = in[i] << 16 | in[i + 1] << 8 | in[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6) out[n++] = digits[bits >> shift & 63];
    }
    return n;
}

int main(void) {
    int length = 0;
    while (length < 199980) {
        for (const char *p = pieces[next_random() % 20]; *p; p++) text[length++] = *p;
        text[length++] = ' ';
    }
    unsigned long hash = 0;
    for (int round = 0; round < 120; round++) {
        struct lexer lexer = {text, 1};
        for (struct token t; (t = next_token(&lexer)).kind != END;) {
            hash = hash * 31 + (t.kind == NAME ? count_name(t.start, t.length) : t.value + t.kind);
        }
        hash += lexer.line + coded[encode((unsigned char *)text + round, length - round, coded) / 2];
        if (round % 3 == 0) for (int i = 0; i < length; i++) hash += matches("t.*n.*= ", text + i);
    }
    printf("%lu\n", hash);
    return 0;
}
