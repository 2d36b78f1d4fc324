/* NumPy and CPython tell a C function nothing of which hook it stands for, so each hook has an entry of its own. */
enum { SLOTS = 48 };

#define EIGHT(X, a, b, c, d, e, f, g, h) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h)
#define FOR_EACH_SLOT(X)                                                              \
    EIGHT(X, 0, 1, 2, 3, 4, 5, 6, 7) EIGHT(X, 8, 9, 10, 11, 12, 13, 14, 15)           \
    EIGHT(X, 16, 17, 18, 19, 20, 21, 22, 23) EIGHT(X, 24, 25, 26, 27, 28, 29, 30, 31) \
    EIGHT(X, 32, 33, 34, 35, 36, 37, 38, 39) EIGHT(X, 40, 41, 42, 43, 44, 45, 46, 47)
