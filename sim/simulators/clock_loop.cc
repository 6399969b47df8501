// Runs one job against a compiled design. `device.h` supplies the class Device, which starts with
// seeded noise in its registers and RAMs, and writes `waves.vcd` if WAVES is defined.
//
// It reads the file `job`: the Header, then each word as CHUNKS of data and one of TLAST, all uint32.
// `answers` gets each word that comes out, in the same form, then its clock as two uint32.
// `trace` gets the port `activity` for each traced clock, and `outcome` gets the Outcome.
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "pins.h"

struct Header {
  uint64_t words, answers, patience, idle, stall, seed, early, reset_after;
  uint64_t watch_from, trace_clocks, reset_clocks, linger_clocks;
};

// Four flags, the first traced clock, then for each bit of the port `activity` the clocks in which it was set.
static struct Outcome {
  uint64_t hung, oscillated, one_pass, awake_in_reset, trace_start, activity[32 * ACTIVITY_CHUNKS + 1];
} outcome;

Pins pins;

static uint64_t random_state;
static uint32_t random_word(uint64_t &state = random_state) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

static void check(bool done) {
  if (!done) perror("reading or writing a scratch file"), exit(1);
}

// Few bits change in a clock. A bit's count is the clocks at which it fell less those at which it rose.
static void count_activity(const uint32_t *activity, uint64_t clock) {
  static uint32_t before[ACTIVITY_CHUNKS + 1];
  for (int chunk = 0; chunk < ACTIVITY_CHUNKS; before[chunk] = activity[chunk], chunk++)
    for (uint32_t bits = activity[chunk] ^ before[chunk]; bits; bits &= bits - 1)
      outcome.activity[32 * chunk + __builtin_ctz(bits)] += before[chunk] & bits & -bits ? clock : -clock;
}

#include "device.h"

// Each request in the file is a memory's number and a count of words, as two uint64. Those words
// follow it, unless they are to be `read_back` into that file. Any argument lists the memories.
#ifdef REACHES_MEMORIES
static void move_memories(Device &device, const char *name, FILE *read_back) {
  FILE *file = fopen(name, "rb");
  check(file);
  for (uint64_t request[2]; fread(request, sizeof request, 1, file) == 1;)
    for (uint64_t done = 0, count; (count = request[1] - done); done += count) {
      uint32_t words[4096];
      if (count > 4096) count = 4096;
      if (!read_back) check(fread(words, 4, count, file) == count);
      for (uint64_t n = 0; n < count; n++) {
        uint32_t &word = device.memory_word(request[0], done + n);
        read_back ? words[n] = word : word = words[n];
      }
      if (read_back) check(fwrite(words, 4, count, read_back) == count);
    }
}
#else
static void list_memories() {}
static void move_memories(Device &, const char *, FILE *) {}
#endif

int main(int arguments, char **) {
  if (arguments > 1) return list_memories(), 0;
  Header job;
  const pid_t parent = getppid();
  FILE *words = fopen("job", "rb"), *answers = fopen("answers", "wb");
  FILE *trace = fopen("trace", "wb");
  check(words && answers && trace && fread(&job, sizeof job, 1, words) == 1);
  random_state = job.seed;
  static Device device;
  uint64_t offered = 0, answered = 0, silent = 0, lingered = 0, until_reset = 0, counted = 0;
  auto offer = [&] {
    check(fread(pins.in, sizeof pins.in, 1, words) == 1);
    pins.in_valid = true;
    offered++;
  };

  if (job.early) offer();
  pins.reset = true;
  pins.watched = !job.watch_from;
  for (uint64_t clock = 0; clock < job.reset_clocks; clock++) {
    device.clock();
    outcome.awake_in_reset |= pins.in_ready || pins.out_valid;
  }
  // Until the reset has taken hold, noise in a register may write to a memory.
  move_memories(device, "memories", nullptr);
  // The host's chances start afresh, so that every simulator takes the same clocks.
  random_state = job.seed;
  for (uint64_t clock = 1; lingered < job.linger_clocks && silent < job.patience; clock++) {
    if (!pins.in_valid && !until_reset && offered < job.words && random_word() >= job.idle) offer();
    pins.reset = until_reset && --until_reset == 0;
    pins.out_ready = random_word() >= job.stall;
    device.clock();
    if (outcome.oscillated) break;
    silent++;
    if (pins.watched && job.trace_clocks) {
      if (!outcome.trace_start) outcome.trace_start = clock;
      check(fwrite(pins.activity, 4, ACTIVITY_CHUNKS, trace) == ACTIVITY_CHUNKS);
      job.trace_clocks--;
    }
    if (pins.in_valid && pins.in_ready) {
      pins.in_valid = false, silent = 0, until_reset = job.reset_after;
      pins.watched = offered >= job.watch_from;
    }
    if (pins.out_valid && pins.out_ready) {
      pins.out[OUT_CHUNKS + 1] = uint32_t(clock);
      pins.out[OUT_CHUNKS + 2] = uint32_t(clock >> 32);
      check(fwrite(pins.out, sizeof pins.out, 1, answers) == 1);
      answered++, silent = 0;
    }
    count_activity(pins.activity, counted = clock);
    bool all_taken = offered == job.words && !pins.in_valid && !until_reset;
    if (job.answers ? answered >= job.answers : all_taken) lingered++, silent = 0;
    if (clock % 4096 == 0) {
      // Show that the clock still runs, and stop if whoever waited for the answers was killed.
      check(fflush(answers) == 0);
      futimens(fileno(answers), nullptr);
      if (getppid() != parent) return 1;
    }
  }

  const uint32_t none[ACTIVITY_CHUNKS + 1] = {};
  count_activity(none, counted + 1);
  FILE *read_back = fopen("read_back", "wb");
  check(read_back);
  move_memories(device, "wanted", read_back);
  outcome.hung = silent >= job.patience;
  FILE *file = fopen("outcome", "wb");
  check(file && fwrite(&outcome, sizeof outcome, 1, file) == 1 && fflush(nullptr) == 0);
}
