// The Device of clock_loop.cc for a design that Yosys has written as CXXRTL (see builtin.py).
#ifdef IRREGULAR
// CXXRTL forces its operations inline only if it finds this attribute.
#define always_inline no_such_attribute
#endif
#include <cxxrtl/cxxrtl.h>
#undef always_inline

#include <cstdarg>
#ifdef WAVES
#include <cxxrtl/cxxrtl_vcd.h>
#endif

__attribute__((noinline)) static void fill_with_noise(uint32_t *data, size_t bits) {
  for (size_t low = 0; low < bits; low += 32)
    *data++ = random_word() >> (bits - low < 32 ? 32 - (bits - low) : 0);
}

template <size_t Bits>
CXXRTL_ALWAYS_INLINE bool replace(cxxrtl::value<Bits> &old, const cxxrtl::value<Bits> &fresh) {
  uint32_t change = 0;
  for (size_t n = 0; n < old.chunks; n++) change |= old.data[n] ^ fresh.data[n];
  old = fresh;
  return change;
}

// The generated code finds these two before CXXRTL's own. They start as noise, and branch less.
namespace cxxrtl_design {
template <size_t Bits> struct wire : cxxrtl::wire<Bits> {
  using cxxrtl::wire<Bits>::wire;
  wire() { fill_with_noise(this->curr.data, Bits), this->next = this->curr; }
  template <class Observer> CXXRTL_ALWAYS_INLINE bool commit(Observer &) {
    return replace(this->curr, this->next);
  }
};

template <size_t Bits> struct memory : cxxrtl::memory<Bits> {
  explicit memory(size_t depth) : cxxrtl::memory<Bits>(depth) {
    for (size_t row = 0; row < depth; row++) fill_with_noise(this->data[row].data, Bits);
  }
  using Row = const cxxrtl::value<Bits> &;
  CXXRTL_ALWAYS_INLINE void update(size_t index, Row row, Row mask, int priority) {
    if (mask) cxxrtl::memory<Bits>::update(index, row, mask, priority);
  }
};

// Copies `bits` bits of `from`, from bit `low` on, into zeros at bit `at` of `to`. Null holds zeros.
static inline void copy_bits(uint32_t *to, int at, const uint32_t *from, int low, int bits) {
  for (int count; from && bits; at += count, low += count, bits -= count) {
    count = std::min(bits, 32 - std::max(low & 31, at & 31));
    to[at >> 5] |= (from[low >> 5] >> (low & 31) & ~0u >> (32 - count)) << (at & 31);
  }
}

// A concatenation, lowest part first. Each part is three arguments: `from`, `low` and `bits`.
// If `bits` is -1, the part is one bit, inverted.
template <int Bits> cxxrtl::value<Bits> gather(const uint32_t *from, ...) {
  cxxrtl::value<Bits> whole;
  va_list rest;
  va_start(rest, from);
  for (int at = 0;; from = va_arg(rest, const uint32_t *)) {
    int low = va_arg(rest, int), bits = va_arg(rest, int);
    copy_bits(whole.data, at, from, low, abs(bits));
    if (bits < 0) whole.data[at >> 5] ^= 1u << (at & 31);
    if ((at += abs(bits)) == Bits) break;
  }
  va_end(rest);
  return whole;
}

// Entries of tables side by side, lowest first. For each, `data` has the entry's width, the numbers
// of parts in its offset and of words in its table, those words, and the parts as for `gather`.
__attribute__((noinline)) static void look_up_into(uint32_t *whole, int bits, const char32_t *data,
                                                   const uint32_t *const *signals) {
  for (int at = 0; at < bits;) {
    uint32_t width = data[0], parts = data[1], words = data[2], offset = 0;
    const char32_t *table = data + 3;
    data = table + words;
    for (int filled = 0; parts--; filled += data[2], data += 3)
      copy_bits(&offset, filled, signals[data[0]], data[1], data[2]);
    uint32_t row = offset >> 5;
    uint32_t near[2] = {row < words ? table[row] : 0u, row + 1 < words ? table[row + 1] : 0u};
    copy_bits(whole, at, near, offset & 31, width);
    at += width;
  }
}

template <int Bits>
cxxrtl::value<Bits> look_up(const char32_t *data, std::initializer_list<const uint32_t *> signals) {
  cxxrtl::value<Bits> whole;
  look_up_into(whole.data, Bits, data, signals.begin());
  return whole;
}
}  // namespace cxxrtl_design

template <size_t Bits> cxxrtl::value<Bits> &now(cxxrtl::value<Bits> &port) { return port; }
template <size_t Bits> cxxrtl::value<Bits> &now(cxxrtl::wire<Bits> &port) { return port.curr; }

#include "design.cc"

#ifndef IRREGULAR
#define REACHES_MEMORIES
using Memories = std::vector<std::pair<std::string, cxxrtl::debug_item>>;

static Memories memories_of(cxxrtl_design::p_top &top) {
  cxxrtl::debug_items items;
  top.debug_info(&items, nullptr, "");
  Memories memories;
  for (auto &named : items.table)
    if (named.second[0].type == cxxrtl::debug_item::MEMORY)
      memories.emplace_back(named.first, named.second[0]);
  return memories;
}

static void list_memories() {
  static cxxrtl_design::p_top top;
  for (auto &memory : memories_of(top)) {
    std::replace(memory.first.begin(), memory.first.end(), ' ', '.');
    printf("%zu %zu %s\n", memory.second.depth, memory.second.width, memory.first.c_str());
  }
}
#endif

struct Device {
  cxxrtl_design::p_top top;
#ifdef REACHES_MEMORIES
  Memories memories = memories_of(top);
  uint32_t &memory_word(uint64_t number, uint64_t index) { return memories[number].second.curr[index]; }
#endif

  void clock() {
    top.p_rst.set(pins.reset);
    top.p_s__axis__tvalid.set(pins.in_valid);
    std::copy_n(pins.in, IN_CHUNKS, top.p_s__axis__tdata.data);
    top.p_s__axis__tlast.set(pins.in[IN_CHUNKS] != 0);
    top.p_m__axis__tready.set(pins.out_ready);
    settle(false, pins.watched);
    sample();
    settle(true, pins.watched);
  }

  void sample() {
    pins.in_ready = bool(now(top.p_s__axis__tready));
    pins.out_valid = bool(now(top.p_m__axis__tvalid));
    std::copy_n(now(top.p_m__axis__tdata).data, OUT_CHUNKS, pins.out);
    pins.out[OUT_CHUNKS] = now(top.p_m__axis__tlast).data[0];
#if ACTIVITY_CHUNKS
    std::copy_n(now(top.p_activity).data, ACTIVITY_CHUNKS, pins.activity);
#endif
  }

  void settle(bool clk, bool watched) {
    top.p_clk.set(clk);
    // An extra pass takes the edge through a clock gate before any register has changed.
    top.eval();
    for (int deltas = 0; !outcome.oscillated && (top.eval(), top.commit());)
      outcome.oscillated = ++deltas == 10000;
#ifdef WAVES
    if (watched) vcd.sample(5 * half_clocks);
    half_clocks++;
    check(fwrite(vcd.buffer.data(), 1, vcd.buffer.size(), waves) == vcd.buffer.size());
    vcd.buffer.clear();
#endif
  }

#ifdef WAVES
  cxxrtl::debug_items items;
  cxxrtl::vcd_writer vcd;
  FILE *waves = fopen("waves.vcd", "w");
  uint64_t half_clocks = 0;

  Device() {
    top.debug_info(&items, nullptr, "top ");
    vcd.timescale(1, "ns");
    vcd.add_without_memories(items);
  }
#endif
};
