// Runs one job against a compiled design. `device.h` supplies the class Device, which starts with
// seeded noise in its registers and RAMs, and writes `waves.vcd` if WAVES is defined.
//
// Standard input: the Header, then each word as CHUNKS of data and one of TLAST, all uint32.
// Standard output: each word that comes out, in the same form, then its clock as two uint32.
// The file `activity` gets a uint64 count for each bit of that port.
// Exit status: 0, HUNG if the watchdog trips, or UNSETTLED if logic oscillates.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

struct Header {
  uint64_t words, answers, patience, idle, stall, seed, reset_clocks, linger_clocks;
};

// Device::clock takes the inputs for one clock, and gives the outputs from just before its edge.
struct Pins {
  bool reset, in_valid, in_ready, out_valid, out_ready;
  uint32_t in[IN_CHUNKS + 1], out[OUT_CHUNKS + 3], activity[ACTIVITY_CHUNKS + 1];
};

static uint64_t random_state;
static uint32_t random_word() {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return random_state >> 32;
}

#include "device.h"

int main() {
  Header job;
  if (fread(&job, sizeof job, 1, stdin) != 1) return 1;
  // What the Verilog prints must not get among the words.
  FILE *answers = fdopen(dup(STDOUT_FILENO), "wb");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  random_state = job.seed;
  static Device device;
  static Pins pins;
  static uint64_t activity[32 * ACTIVITY_CHUNKS + 1];

  pins.reset = true;
  for (uint64_t clock = 0; clock < job.reset_clocks; clock++) device.clock(pins);
  pins.reset = false;
  // The host's chances start afresh, so that every simulator takes the same clocks.
  random_state = job.seed;
  uint64_t offered = 0, answered = 0, silent = 0, lingered = 0;
  for (uint64_t clock = 1; lingered < job.linger_clocks && silent < job.patience; clock++) {
    if (!pins.in_valid && offered < job.words && random_word() >= job.idle) {
      if (fread(pins.in, sizeof pins.in, 1, stdin) != 1) return 1;
      pins.in_valid = true;
      offered++;
    }
    pins.out_ready = random_word() >= job.stall;
    device.clock(pins);
    silent++;
    if (pins.in_valid && pins.in_ready) pins.in_valid = false, silent = 0;
    if (pins.out_valid && pins.out_ready) {
      pins.out[OUT_CHUNKS + 1] = uint32_t(clock);
      pins.out[OUT_CHUNKS + 2] = uint32_t(clock >> 32);
      fwrite(pins.out, sizeof pins.out, 1, answers);
      answered++, silent = 0;
    }
    for (int chunk = 0; chunk < ACTIVITY_CHUNKS; chunk++)
      for (uint32_t bits = pins.activity[chunk]; bits; bits &= bits - 1)
        activity[32 * chunk + __builtin_ctz(bits)]++;
    if (answered >= job.answers) lingered++, silent = 0;
    // This also ends the run, by SIGPIPE, if nobody is left to read it.
    if (clock % 65536 == 0) fflush(answers);
  }

  FILE *file = fopen("activity", "wb");
  if (!file) return 1;
  fwrite(activity, sizeof activity, 1, file);
  if (fclose(file) || fclose(answers)) return 1;
  return silent < job.patience ? 0 : HUNG;
}
