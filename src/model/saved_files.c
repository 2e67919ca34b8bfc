#include "model/saved_files.h"

#include <stdlib.h>

void saved_files_free(struct saved_files *files)
{
    if (!files)
        return;
    log_excerpt_free(&files->logs);
    strings_free(&files->recording_names);
    VEC_EACH (recording, &files->recordings)
        buf_free(recording);
    VEC_FREE(&files->recordings);
    buf_free(&files->submitted_script);
    free(files);
}
