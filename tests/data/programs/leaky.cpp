// Usage: leaky LEAKED_BLOCKS ROUNDS. Each function plants one thing for a memory profiler to find.
#include <cstdlib>
#include <unistd.h>

#define SITE extern "C" __attribute__((noinline))

static void *volatile kept;

struct Session {
    Session *next;
    char state[4088];
};
static Session *sessions;

static inline __attribute__((always_inline)) void inlined_leak()
{
    kept = malloc(1 << 20);
}

// Leaks 1 MiB a block.
SITE void planted_leak(int blocks)
{
    for (int i = 0; i < blocks; i++)
        inlined_leak();
    kept = nullptr;
}

// 1,000 allocations that are freed at once.
SITE void scratch()
{
    for (int i = 0; i < 1000; i++) {
        kept = malloc(64);
        free(kept);
    }
}

// The peak: 32 MiB for a moment.
SITE void spike()
{
    char *block = new char[32 << 20];
    kept = block;
    delete[] block;
}

// Grows by 4 KiB a round, and is no leak, because main frees it.
SITE void open_session()
{
    Session *session = new Session;
    session->next = sessions;
    sessions = session;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    planted_leak(atoi(argv[1]));
    scratch();
    spike();
    for (int rounds = atoi(argv[2]); rounds > 0; rounds--) {
        open_session();
        usleep(10000);
    }
    while (Session *session = sessions) {
        sessions = session->next;
        delete session;
    }
}
