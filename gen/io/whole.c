#include "io/whole.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { STEP_BYTES = 256 << 10 };

fr_status fr_read_whole(fr_buffer *out, fr_source *source)
{
    for (size_t got = STEP_BYTES; got == STEP_BYTES; out->size += got) {
        char *room = fr_buffer_room(out, STEP_BYTES);
        if (!room)
            return out->status;
        FR_TRY(fr_source_read(source, room, STEP_BYTES, &got));
    }
    return FR_OK;
}

fr_status fr_read_side_file(fr_buffer *out, const char *path, const char *what, fr_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FR_FAIL(error, FR_IO_FAILED, "%s: cannot open this %s: %s", path, what, strerror(errno));
    fr_source *source = NULL;
    fr_status status = fr_source_new_fd(&source, fd, path, error) ?: fr_read_whole(out, source);
    fr_source_free(source);
    close(fd);
    return status;
}
