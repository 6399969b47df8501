// The ports of a design. Device::clock takes the inputs for one clock, and gives the outputs from
// just before its edge. Waves are written while the design is `watched`.
#pragma once
#include <stdint.h>

extern struct Pins {
  bool watched, reset, in_valid, in_ready, out_valid, out_ready;
  uint32_t in[IN_CHUNKS + 1], out[OUT_CHUNKS + 3], activity[ACTIVITY_CHUNKS + 1];
} pins;
