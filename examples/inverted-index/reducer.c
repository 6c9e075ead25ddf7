// Lists the files of each word. They come in order, so repeats are neighbours.
#define _POSIX_C_SOURCE 200809L // NOLINT: asks for open_memstream
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mrhost.h"

int main(void) {
    mr_text word, file;
    while (mr_next_group(&word)) {
        char *list = NULL;
        size_t size = 0, last = 0; // of the list, and of its last name
        FILE *out = open_memstream(&list, &size);
        while (mr_next_value(&file)) {
            if (list && file.size == last && memcmp(list + size - last, file.data, last) == 0)
                continue;
            fputc('\t', out);
            last = fwrite(file.data, 1, file.size, out);
            fflush(out);
        }
        fclose(out);
        mr_emit(word, (mr_text){list + 1, size - 1});
        free(list);
    }
}
