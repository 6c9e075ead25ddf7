// Emits each file of a word once. They come in order, so repeats are neighbours.
#include <stdio.h>
#include <string.h>

#include "mrhost.h"

int main(void) {
    mr_text word, file;
    while (mr_next_group(&word)) {
        char last[FILENAME_MAX];
        size_t size = 0;
        while (mr_next_value(&file)) {
            if (file.size == size && memcmp(file.data, last, size) == 0)
                continue;
            mr_emit(word, file);
            for (size = 0; size < file.size && size < sizeof last; size++)
                last[size] = file.data[size];
        }
    }
}
