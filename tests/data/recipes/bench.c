/* Stands in for a user's program. The tests plant a regression by raising CHECKSUM_ROUNDS. */
#include <stdlib.h>

#define CHECKSUM_ROUNDS 1

static volatile unsigned long sink;
static void *volatile kept;

#define STAGE(name)                            \
    static void name(void)                     \
    {                                          \
        unsigned long x = sink;                \
        for (int i = 0; i < 100000; i++)       \
            x = x * 6364136223846793005UL + 1; \
        sink = x;                              \
    }

STAGE(receive)
STAGE(parse)
STAGE(validate)
STAGE(checksum)
STAGE(store)
STAGE(reply)

int main(void)
{
    for (int request = 0; request < 300; request++) {
        kept = malloc(1000);
        receive();
        parse();
        validate();
        for (int round = 0; round < CHECKSUM_ROUNDS; round++)
            checksum();
        store();
        reply();
    }
    return 0;
}
