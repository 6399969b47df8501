// What the functions that program.py writes are made of. A `word` of the top is 32 bits. A `word`
// of the tile is a vector, with 32 bits for each of the SIDE_BY_SIDE tiles in a group.
#pragma once
#include "pins.h"
#include "sizes.h"

#if TILES == 1
#define SIDE_BY_SIDE 1
#elif TILES > 8 && defined(__AVX512F__)
#define SIDE_BY_SIDE 16
#elif TILES > 4 && defined(__AVX2__)
#define SIDE_BY_SIDE 8
#else
#define SIDE_BY_SIDE 4
#endif
#define GROUPS ((TILES + SIDE_BY_SIDE - 1) / SIDE_BY_SIDE)

#define ALL(value) (word{} + value)
#define TRUTH(test) ((test) ? ALL(1u) : ALL(0u))
#define STORE(place, value) moved |= place ^ value, place = value
#define OF_TILE(number, place) \
  ((uint32_t *)&groups[(number) / SIDE_BY_SIDE].place)[(number) % SIDE_BY_SIDE]
// A piece of a clock's work. It gives the bits that changed in any register.
#define STEP(name, ...)                                                                     \
  word name(word *__restrict kept, uint32_t *const *memories, word *__restrict scratch,     \
            bool *__restrict on) {                                                          \
    word moved = {};                                                                        \
    __VA_ARGS__ return moved;                                                               \
  }

inline bool any(uint32_t truth) { return truth; }
inline uint32_t fetch(const uint32_t *memory, uint32_t index) { return memory[index]; }
inline void put(uint32_t *memory, uint32_t size, uint32_t index, uint32_t data, uint32_t mask) {
  if (index < size) memory[index] = (memory[index] & ~mask) | (data & mask);
}

#if SIDE_BY_SIDE == 1
typedef uint32_t Vector;
#else
typedef uint32_t Vector __attribute__((vector_size(4 * SIDE_BY_SIDE)));

typedef int Signed __attribute__((vector_size(sizeof(Vector))));
typedef long long Pairs __attribute__((vector_size(sizeof(Vector))));

// These builtins are in g++ 8 and in clang alike, and <immintrin.h> is slow to compile.
inline bool any(Vector truth) {
#if SIDE_BY_SIDE == 16
  return __builtin_ia32_cmpd512_mask((Signed)truth, Signed{}, /* not equal */ 4, -1);
#elif SIDE_BY_SIDE == 8
  return !__builtin_ia32_ptestz256((Pairs)truth, (Pairs)truth);
#else
  return ((Pairs)truth)[0] | ((Pairs)truth)[1];
#endif
}

// The tiles of a group read much the same rows at once, so their memories are interleaved.
#if SIDE_BY_SIDE == 16
inline Vector fetch(const uint32_t *memory, Vector index) {
  index = index * 16 + Vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return (Vector)__builtin_ia32_gathersiv16si(Signed{}, memory, (Signed)index, -1, 4);
}
#else
Vector fetch(const uint32_t *memory, Vector index);
#endif
void put(uint32_t *memory, uint32_t size, Vector index, Vector data, Vector mask);
#endif

template <class Word, int Kept, int Memories, int ScratchWords, int Guards> struct State {
  typedef Word word;
  typedef word Step(word *, uint32_t *const *, word *, bool *);
  word kept[Kept];
  uint32_t *memories[Memories];

  // Call these steps, up to a null, and say whether any register or memory may have changed.
  bool run(Step *const *step) {
    static __thread word scratch[ScratchWords];
    bool on[Guards];
    word moved = {};
    while (*step) moved |= (*step++)(kept, memories, scratch, on);
    return any(TRUTH(moved != 0));
  }
};

typedef State<uint32_t, TOP_SIZES> Top;
typedef State<Vector, TILE_SIZES> Group;
namespace top { using word = Top::word; using Step = Top::Step; }
namespace tile { using word = Group::word; using Step = Group::Step; }
extern Group groups[GROUPS];
