/* NumPy tells a loop nothing of which hook it stands for, so each has an entry of its own.
 * All of NumPy's generalised ufuncs together have fewer loops than this. */
enum { SLOTS = 256 };

#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define EIGHT(X, n) FOUR(X, n) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
/* In octal. */
#define FOR_EACH_SLOT(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)
