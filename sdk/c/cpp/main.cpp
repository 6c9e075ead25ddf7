// This mapper brings anagrams together. It emits a word once for each split.

#include <string>
#include <unordered_set>

#include "anagram.h"
#include "mrhost.h"

int main() {
    std::unordered_set<std::string> seen;
    for (mr_record record; mr_next_record(&record);) {
        mr_words words = mr_split(record.value);
        for (mr_text word; mr_next_word(&words, &word);) {
            if (seen.emplace(word).second)
                emit_anagram(word);
        }
    }
    mr_emit("(words)", std::to_string(seen.size()));
}
