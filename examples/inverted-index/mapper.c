// Emits each word of a file, in lower case, with the file's name.
#include <ctype.h>

#include "mrhost.h"

int main(void) {
    mr_record file;
    while (mr_next_record(&file)) {
        char word[64]; // a longer word is indexed by its start
        size_t size = 0;
        for (size_t i = 0; i <= file.value.size; i++) {
            unsigned char c = i < file.value.size ? file.value.data[i] : ' ';
            if (isalnum(c) || c > 127) {
                if (size < sizeof word)
                    word[size++] = (char)tolower(c);
            } else if (size > 0) {
                mr_emit((mr_text){word, size}, file.key);
                size = 0;
            }
        }
    }
}
