// Runs a netlist clock by clock, with no delays, and counts how often each net changes.
// Only the gates whose inputs changed are looked at, in an order in which none is looked at twice.
#include <cstdint>
#include <utility>
#include <vector>

// The fields of simulation.py's Tables, in the same order.
struct Tables {
  int64_t *sizes;         // gates, clocks, macros
  int64_t *values, *toggles;
  int64_t *gates;         // output, truth table, six inputs
  int64_t *first_reader, *readers;
  int64_t *waiting;       // a bit for each gate whose inputs changed
  int64_t *clocks;        // net, enable, first flip-flop, end of its flip-flops
  int64_t *flip_flops;    // input, output, whether the output is inverted
  int64_t *macros;        // write, read, address bits, data bits, first net, first cell
  int64_t *macro_nets;    // write address, read address, write data, read data
  int64_t *stored, *accesses;
};

static void set(Tables &t, int64_t net, int64_t value) {
  if (t.values[net] == value) return;
  t.values[net] = value;
  t.toggles[net]++;
  for (int64_t at = t.first_reader[net]; at < t.first_reader[net + 1]; at++)
    t.waiting[t.readers[at] >> 6] |= uint64_t(1) << (t.readers[at] & 63);
}

static int64_t number(Tables &t, int64_t *nets, int64_t count) {
  int64_t value = 0;
  for (int64_t bit = 0; bit < count; bit++) value |= t.values[nets[bit]] << bit;
  return value;
}

extern "C" void settle(Tables &t, int64_t *nets, int64_t *values, int64_t count) {
  for (int64_t at = 0; at < count; at++) set(t, nets[at], values[at]);
  for (int64_t word = 0; word * 64 < t.sizes[0]; word++)
    while (uint64_t bits = t.waiting[word]) {
      t.waiting[word] = bits & (bits - 1);
      int64_t *gate = t.gates + 8 * (word * 64 + __builtin_ctzll(bits));
      set(t, gate[0], uint64_t(gate[1]) >> number(t, gate + 2, 6) & 1);
    }
}

// The rising edge. The gates settle only with the next inputs, so that no glitch is counted.
extern "C" void tick(Tables &t) {
  std::vector<std::pair<int64_t, int64_t>> changes;
  for (int64_t *clock = t.clocks; clock < t.clocks + 4 * t.sizes[1]; clock += 4) {
    if (!t.values[clock[1]]) continue;
    t.toggles[clock[0]] += 2;
    for (int64_t *f = t.flip_flops + 3 * clock[2]; f < t.flip_flops + 3 * clock[3]; f += 3)
      if ((t.values[f[0]] ^ f[2]) != t.values[f[1]]) changes.emplace_back(f[1], !t.values[f[1]]);
  }
  for (int64_t at = 0; at < t.sizes[2]; at++) {
    int64_t *macro = t.macros + 6 * at, address = macro[2], bits = macro[3];
    int64_t *nets = t.macro_nets + macro[4], *data = nets + 2 * address;
    if (t.values[macro[1]]) {
      int64_t *row = t.stored + macro[5] + bits * number(t, nets + address, address);
      for (int64_t bit = 0; bit < bits; bit++) changes.emplace_back(data[bits + bit], row[bit]);
      t.accesses[2 * at + 1]++;
    }
    if (t.values[macro[0]]) {
      int64_t *row = t.stored + macro[5] + bits * number(t, nets, address);
      for (int64_t bit = 0; bit < bits; bit++) row[bit] = t.values[data[bit]];
      t.accesses[2 * at]++;
    }
  }
  for (auto [net, value] : changes) set(t, net, value);
}
