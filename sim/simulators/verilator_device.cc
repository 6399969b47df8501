// The Device of clock_loop.cc for a design that Verilator has compiled.
#include <algorithm>
#include <cstring>

#include "Vtop.h"
#ifdef WAVES
#include "verilated_vcd_c.h"
#endif

// A port is an integer of 8 to 64 bits or an array of words, in either case with the low end first.
template <class Port> void write_port(Port &port, const uint32_t *words) {
  memcpy(&port, words, sizeof port);
}
template <class Port> void read_port(uint32_t *words, size_t chunks, const Port &port) {
  words[0] = 0;
  memcpy(words, &port, std::min(sizeof port, 4 * chunks));
}

struct Device {
  struct Context : VerilatedContext {
    Context() {
      threads(1);
      randReset(2);
      randSeed(1 + random_word() % 0x7ffffffe);
      traceEverOn(true);
    }
  } context;
  Vtop top{&context};

  void clock() {
    static_assert(sizeof top.s_axis_tdata <= 4 * IN_CHUNKS, "s_axis_tdata is too wide");
    top.rst = pins.reset;
    top.s_axis_tvalid = pins.in_valid;
    write_port(top.s_axis_tdata, pins.in);
    top.s_axis_tlast = pins.in[IN_CHUNKS] != 0;
    top.m_axis_tready = pins.out_ready;
    settle(false, pins.watched);
    pins.in_ready = top.s_axis_tready;
    pins.out_valid = top.m_axis_tvalid;
    read_port(pins.out, OUT_CHUNKS, top.m_axis_tdata);
    pins.out[OUT_CHUNKS] = top.m_axis_tlast;
#if ACTIVITY_CHUNKS
    read_port(pins.activity, ACTIVITY_CHUNKS, top.activity);
#endif
    settle(true, pins.watched);
  }

  void settle(bool clk, bool watched) {
    top.clk = clk;
    top.eval();
#ifdef WAVES
    if (watched) vcd.dump(5 * half_clocks);
    half_clocks++;
#endif
  }

#ifdef WAVES
  VerilatedVcdC vcd;
  uint64_t half_clocks = 0;

  Device() {
    top.trace(&vcd, 99);
    vcd.open("waves.vcd");
  }
#endif
};
