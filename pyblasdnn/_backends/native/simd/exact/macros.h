/* As in vectors.h, whose intrinsics take longer to read than these files take to compile. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define PASTE_(a, b) a##_##b
#define PASTE(a, b) PASTE_(a, b)
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
#define TYPED(name) PASTE(name, ITEM)
