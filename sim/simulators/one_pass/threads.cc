// Deals the groups that are awake in a clock over the processor's cores.
//
// Threads take groups as they come free, so a helper that gets no core is not waited for, unless it
// loses its core in the middle of a group. On a busy machine that happens, and with little work the
// dealing costs more than it saves. So both ways are timed in turn, and the quicker one is kept to
// for a while. The results do not depend on it.
#include <pthread.h>
#include <sched.h>
#include <time.h>

class Threads {
  static constexpr int LEAST_GROUPS = 4, MOST_HELPERS = GROUPS / 2 - 1, SPINS = 1 << 18;
  static constexpr double TRIAL_SECONDS = 0.01, KEPT_SECONDS = 0.3;

  // A group's turn is 1 while it waits for a thread, 2 while it is stepped, and otherwise 0.
  struct alignas(64) { int turn = 0; } turns[GROUPS];
  alignas(64) int clocks_dealt = 0;
  int started = 0, helpers = 0;
  enum { ALONE, TOGETHER, KEPT } trial = ALONE;
  bool together = false;
  double since = now(), steps = 0, rate_alone = 0;

  static double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
  }

  // Each thread starts at a place of its own, so that a group tends to stay in one core's cache.
  void take_turns(int thread) {
    const int first = thread * GROUPS / (helpers + 1), own = GROUPS / (helpers + 1);
    for (int n = 0; n < GROUPS; n++) {
      int group = (first + (n < own ? n : GROUPS - 1 - (n - own))) % GROUPS, waiting = 1;
      int *turn = &turns[group].turn;
      if (__atomic_load_n(turn, __ATOMIC_RELAXED) == waiting &&
          __atomic_compare_exchange_n(turn, &waiting, 2, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        step(group), __atomic_store_n(turn, 0, __ATOMIC_RELEASE);
    }
  }

  static void *help(void *threads) {
    Threads &all = *(Threads *)threads;
    const int thread = __atomic_add_fetch(&all.started, 1, __ATOMIC_RELAXED);
    for (int seen = 0, spins = 0;;) {
      const int dealt = __atomic_load_n(&all.clocks_dealt, __ATOMIC_ACQUIRE);
      if (dealt != seen) seen = dealt, spins = 0, all.take_turns(thread);
      else if (spins < SPINS) spins++;
      else usleep(1000);
    }
  }

  void choose(int count) {
    steps += count;
    const double seconds = now() - since;
    if (seconds < (trial == KEPT ? KEPT_SECONDS : TRIAL_SECONDS)) return;
    const double rate = steps / seconds;
    if (trial == ALONE) rate_alone = rate, trial = TOGETHER, together = true;
    else if (trial == TOGETHER) trial = KEPT, together = rate > 1.2 * rate_alone;
    else trial = ALONE, together = false;
    since += seconds, steps = 0;
  }

 public:
  Threads() {
    int others = sysconf(_SC_NPROCESSORS_ONLN) - 1;
#ifdef CPU_COUNT
    // A batch system may allow us only some of the cores.
    cpu_set_t allowed;
    if (!sched_getaffinity(0, sizeof allowed, &allowed)) others = CPU_COUNT(&allowed) - 1;
#endif
    helpers = GROUPS < LEAST_GROUPS ? 0 : others < MOST_HELPERS ? others : MOST_HELPERS;
    pthread_t thread;
    for (int n = 0; n < helpers; n++) pthread_create(&thread, nullptr, help, this);
  }

  void step_all(const int *awake, int count) {
    const bool worthwhile = helpers && count >= LEAST_GROUPS;
    if (worthwhile) choose(count);
    if (!worthwhile || !together) {
      for (int n = 0; n < count; n++) step(awake[n]);
      return;
    }
    for (int n = 0; n < count; n++) __atomic_store_n(&turns[awake[n]].turn, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&clocks_dealt, (clocks_dealt + 1) & 0xffffff, __ATOMIC_RELEASE);
    take_turns(0);
    for (int n = 0; n < count; n++)
      for (int spins = 0; __atomic_load_n(&turns[awake[n]].turn, __ATOMIC_ACQUIRE); spins++)
        if (spins > SPINS) sched_yield();
  }
};
