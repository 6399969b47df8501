// The Device of clock_loop.cc for a mesh that program.py has written.
#include "words.h"

#define REACHES_MEMORIES
struct Register { uint32_t noise, value; };
struct Memory {
  const char *name;
  uint32_t depth, width;
  size_t chunks() const { return (width + 31) / 32; }
};
struct Contents { uint32_t memory, index, data, mask; };

Group groups[GROUPS];
#include "design.h"

#if SIDE_BY_SIDE > 1
#if SIDE_BY_SIDE < 16
Vector fetch(const uint32_t *memory, Vector index) {
  Vector data;
#pragma GCC unroll 8
  for (int n = 0; n < SIDE_BY_SIDE; n++) data[n] = memory[index[n] * SIDE_BY_SIDE + n];
  return data;
}
#endif

void put(uint32_t *memory, uint32_t size, Vector index, Vector data, Vector mask) {
  for (int n = 0; n < SIDE_BY_SIDE; n++)
    if (mask[n]) put(memory + n, size * SIDE_BY_SIDE, index[n] * SIDE_BY_SIDE, data[n], mask[n]);
}
#endif

// Noise in every register and memory, but for what the Verilog sets. A group's spare tiles get none.
// Each tile has a generator of its own, so that a seed gives the same noise on every processor.
template <class State>
void power_up(State &state, int tiles, const Register *registers, const Memory *shapes,
              const Contents *contents) {
  const size_t stride = sizeof *state.kept / 4;
  uint64_t noise[SIDE_BY_SIDE];
  for (int n = 0; n < tiles; n++) noise[n] = random_word(), noise[n] = noise[n] << 32 | random_word();
  for (auto &word : state.kept) {
    for (int n = 0; n < tiles; n++)
      ((uint32_t *)&word)[n] = (random_word(noise[n]) & registers->noise) | registers->value;
    registers++;
  }
  for (int number = 0; shapes[number].name; number++) {
    const Memory &shape = shapes[number];
    uint32_t *word = (uint32_t *)calloc((shape.depth + 1) * shape.chunks() * stride + 16, 4);
    if (!word) perror("making room for the chip's memories"), exit(1);
    // Start at a cache line.
    state.memories[number] = word += -uintptr_t(word) % 64 / 4;
    for (size_t row = 0; row <= shape.depth; row++)
      for (int left = shape.width; left > 0; left -= 32, word += stride)
        for (int n = 0; n < tiles; n++) word[n] = random_word(noise[n]) >> (left < 32 ? 32 - left : 0);
  }
  for (; contents->mask; contents++)
    for (int n = 0; n < tiles; n++) {
      const Memory &shape = shapes[contents->memory];
      put(state.memories[contents->memory] + n, shape.depth * shape.chunks() * stride,
          contents->index * stride, contents->data, contents->mask);
    }
}

// A group sleeps while neither its state nor its inputs change.
static struct alignas(64) Sleeper {
  Vector inputs[INPUT_WORDS + 1];
  bool moved = true;
} sleepers[GROUPS];

static bool wakes(int group) {
  typedef Vector word;
  word moved = {};
  for (int n = 0; n < INPUT_WORDS; n++) STORE(sleepers[group].inputs[n], groups[group].kept[n]);
  return sleepers[group].moved || any(TRUTH(moved != 0));
}

static void step(int group) {
  if ((sleepers[group].moved = groups[group].run(tile::edge))) groups[group].run(tile::show);
}

#include "threads.h"

// A line for each memory, in the order of their numbers: its depth, its width and its path.
static void list_memories() {
  for (const Memory *shape = top::shapes; shape->name; shape++)
    printf("%u %u %s\n", shape->depth, shape->width, shape->name);
  for (const char *tile : tile_names)
    for (const Memory *shape = tile::shapes; shape->name; shape++)
      printf("%u %u %s.%s\n", shape->depth, shape->width, tile, shape->name);
}

struct Device {
  Top top = {};
  Threads threads;

  Device() {
    outcome.one_pass = true;
    power_up(top, 1, top::registers, top::shapes, top::contents);
    for (int group = 0, left = TILES; left > 0; group++, left -= SIDE_BY_SIDE)
      power_up(groups[group], left < SIDE_BY_SIDE ? left : SIDE_BY_SIDE, tile::registers,
               tile::shapes, tile::contents);
    tie_inputs();
    for (Group &group : groups) group.run(tile::show);
  }

  void clock() {
    top.run(top::edge);
    int awake[GROUPS], count = 0;
    for (int group = 0; group < GROUPS; group++)
      if (wakes(group)) awake[count++] = group;
    threads.step_all(awake, count);
  }

  // A word of the memory with this number in the list.
  uint32_t &memory_word(uint64_t number, uint64_t index) {
    const uint64_t in_top = sizeof top.memories / sizeof *top.memories - 1;
    const uint64_t in_tile = sizeof groups->memories / sizeof *groups->memories - 1;
    if (number < in_top || !in_tile) return top.memories[number][index];
    const uint64_t tile = (number - in_top) / in_tile, memory = (number - in_top) % in_tile;
    return groups[tile / SIDE_BY_SIDE].memories[memory][index * SIDE_BY_SIDE + tile % SIDE_BY_SIDE];
  }
};
