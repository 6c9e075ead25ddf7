#include "anagram.h"

#include <algorithm>
#include <string>

#include "mrhost.h"

void emit_anagram(std::string_view word) {
    std::string letters(word);
    std::sort(letters.begin(), letters.end());
    mr_emit(letters, word);
}
