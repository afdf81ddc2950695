#include "base/parallel.h"

#include "base/limits.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* The demangler recurses, and musl's default stack is 128 KiB. */
enum { STACK_BYTES = 8 << 20 };

typedef struct {
    fr_task_fn *run;
    void *context;
    size_t count;
    _Atomic size_t next;
    locale_t locale;
    pthread_mutex_t lock;
    size_t failed_task;
    fr_status status;
} task_queue;

static void *work(void *argument)
{
    task_queue *queue = argument;
    uselocale(queue->locale);
    for (size_t task = 0; (task = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        fr_status status = queue->run(queue->context, task);
        if (status == FR_OK)
            continue;
        pthread_mutex_lock(&queue->lock);
        if (queue->status == FR_OK || task < queue->failed_task) {
            queue->status = status;
            queue->failed_task = task;
        }
        pthread_mutex_unlock(&queue->lock);
    }
    return NULL;
}

fr_status fr_parallel_for(uint32_t jobs, size_t count, fr_task_fn *run, void *context)
{
    task_queue queue = {.run = run,
                        .context = context,
                        .count = count,
                        .locale = uselocale((locale_t)0),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t threads[FR_MAX_JOBS];
    size_t wanted = FR_MIN(FR_MIN(jobs, count), FR_MAX_JOBS);
    size_t started = 0;
    pthread_attr_t attributes;
    if (wanted > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started + 1 < wanted && pthread_create(&threads[started], &attributes, work, &queue) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(&queue);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return queue.status;
}

uint32_t fr_processor_count(void)
{
    /* The call fails only where there are more processors than the set holds. */
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : CPU_SETSIZE;
}
