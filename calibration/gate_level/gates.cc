// Runs a netlist clock by clock, and counts how often each net changes.
// With delays, a pulse that is shorter than a gate's delay does not pass it, as in Verilog.
// Without, the gates are looked at in an order in which none is looked at twice.
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

// The fields of simulation.py's _TABLES, in the same order.
struct Tables {
  int64_t *sizes;         // gates, clocks, macros
  int64_t *time;          // whether there are delays, the number of the clock, the time within it
  int64_t *values, *toggles, *glitches;
  int64_t *changed;       // the clock in which a net left the value that it had at the edge
  int64_t *delays;        // of each net, to fall and to rise
  int64_t *due;           // when each net will change, or 0
  int64_t *gates;         // output, truth table, six inputs
  int64_t *first_reader, *readers;
  int64_t *waiting;       // a bit for each gate whose inputs changed
  int64_t *clocks;        // net, the clock before it, enable, first flip-flop, end of its flip-flops
  int64_t *flip_flops;    // input, output, whether the output is inverted
  int64_t *macros;        // write, read, address bits, data bits, first net, first cell, clock
  int64_t *macro_nets;    // write address, read address, write data, read data, write mask
  int64_t *stored, *accesses;
};
using Pair = std::pair<int64_t, int64_t>;

// Both are empty between steps.
static std::priority_queue<Pair, std::vector<Pair>, std::greater<>> events;
static std::vector<int64_t> touched;

static void flip(Tables &t, int64_t net) {
  t.values[net] ^= 1;
  t.toggles[net]++;
  bool returns = t.changed[net] == t.time[1];
  t.changed[net] = returns ? 0 : t.time[1];
  t.glitches[net] += 2 * returns;
  for (int64_t at = t.first_reader[net]; at < t.first_reader[net + 1]; at++)
    if (t.time[0]) touched.push_back(t.readers[at]);
    else t.waiting[t.readers[at] >> 6] |= uint64_t(1) << (t.readers[at] & 63);
}

static void drive(Tables &t, int64_t net, int64_t value) {
  if (t.values[net] == value) t.due[net] = 0;
  else if (!t.time[0]) flip(t, net);
  else if (!t.due[net]) events.emplace(t.due[net] = t.time[2] + t.delays[2 * net + value], net);
}

static int64_t number(Tables &t, int64_t *nets, int64_t count) {
  int64_t value = 0;
  for (int64_t bit = 0; bit < count; bit++) value |= t.values[nets[bit]] << bit;
  return value;
}

static void look_at(Tables &t, int64_t at) {
  int64_t *gate = t.gates + 8 * at;
  drive(t, gate[0], uint64_t(gate[1]) >> number(t, gate + 2, 6) & 1);
}

// The rising edge reaches every flip-flop at once, if the gates on its way are open.
static void rise(Tables &t) {
  std::vector<Pair> changes;
  std::vector<char> rises(t.sizes[1], 1);
  for (int64_t at = 0; at < t.sizes[1]; at++) {
    int64_t *clock = t.clocks + 5 * at;
    if (!(rises[at] = rises[clock[1]] && t.values[clock[2]])) continue;
    t.toggles[clock[0]] += 2;
    for (int64_t *f = t.flip_flops + 3 * clock[3]; f < t.flip_flops + 3 * clock[4]; f += 3)
      if ((t.values[f[0]] ^ f[2]) != t.values[f[1]]) changes.emplace_back(f[1], !t.values[f[1]]);
  }
  for (int64_t at = 0; at < t.sizes[2]; at++) {
    int64_t *macro = t.macros + 7 * at, address = macro[2], bits = macro[3];
    int64_t *nets = t.macro_nets + macro[4], *data = nets + 2 * address;
    if (!rises[macro[6]]) continue;
    if (t.values[macro[1]]) {
      int64_t *row = t.stored + macro[5] + bits * number(t, nets + address, address);
      for (int64_t bit = 0; bit < bits; bit++) changes.emplace_back(data[bits + bit], row[bit]);
      t.accesses[2 * at + 1]++;
    }
    if (t.values[macro[0]]) {
      int64_t *row = t.stored + macro[5] + bits * number(t, nets, address);
      for (int64_t bit = 0; bit < bits; bit++)
        if (t.values[data[2 * bits + bit]]) row[bit] = t.values[data[bit]];
      t.accesses[2 * at]++;
    }
  }
  for (auto [net, value] : changes) drive(t, net, value);
}

// An edge, and then all that follows from it and from these values of the inputs.
extern "C" void step(Tables &t, int64_t *nets, int64_t *values, int64_t count) {
  t.time[1]++, t.time[2] = 0;
  if (t.time[1] > 1) rise(t);
  for (int64_t at = 0; at < count; at++) drive(t, nets[at], values[at]);
  for (int64_t word = 0; word * 64 < t.sizes[0]; word++)
    while (uint64_t bits = t.waiting[word]) {
      t.waiting[word] = bits & (bits - 1);
      look_at(t, word * 64 + __builtin_ctzll(bits));
    }
  while (!events.empty()) {
    for (t.time[2] = events.top().first; !events.empty() && events.top().first == t.time[2];) {
      int64_t net = events.top().second;
      events.pop();
      if (t.due[net] == t.time[2]) t.due[net] = 0, flip(t, net);
    }
    for (int64_t gate : touched) look_at(t, gate);
    touched.clear();
  }
}
